/* The error and gamma functions, and the rarer exact ones. Printing 14 digits hides a last-place difference. */
#include <errno.h>
#include <math.h>
#include <stdio.h>

static const double arguments[] = {
    0, -0.0, 1e-310, 1e-20, 0.1, 0.5, 0.99, 1, 1.5, 2, 2.02, 2.9, 3, 5, 11.5, 20, 26, 30, 170.5, 172,
    1e300, 1e308, -0.5, -1, -1.5, -3.25, -170.5, -250.5, -1e20, INFINITY, -INFINITY, NAN,
};

static void show(double (*function)(double), double x) {
    errno = 0;
    double result = function(x);
    printf(" %.13e%s", isnan(result) ? NAN : result, errno == EDOM ? "D" : errno && isinf(result) ? "R" : "");
}

int main(void) {
    for (size_t i = 0; i < sizeof arguments / sizeof *arguments; i++) {
        printf("%g:", arguments[i]);
        show(erf, arguments[i]), show(erfc, arguments[i]), show(lgamma, arguments[i]), show(tgamma, arguments[i]);
        putchar('\n');
    }
    for (volatile int n = 1; n < 18; n += 2) printf("%.0f %g\n", tgamma(n), tgammaf(n) * erff(n) + lgammaf(n) + erfcf(n));
    for (volatile double x = -29; x < 30; x += 3.5) {
        int quotient;
        double rest = remquo(x, -3, &quotient);
        printf("%g %d %g\n", rest, quotient % 8, scalbln(x, (long)x << 28));
    }
    return 0;
}
