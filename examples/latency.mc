/* What a scheduler can and cannot hide: one polynomial, evaluated in two ways.
 *
 * In Horner's rule each step waits for the one before, so no order is better than another. Estrin's
 * scheme has independent parts, which a scheduler overlaps at the price of more live values. */
#include <stdio.h>

__attribute__((noinline)) double horner(const double *c, double x) {
    return c[0] +
           x * (c[1] + x * (c[2] + x * (c[3] + x * (c[4] + x * (c[5] + x * (c[6] + x * c[7]))))));
}

__attribute__((noinline)) double estrin(const double *c, double x) {
    double x2 = x * x;
    double low = (c[0] + x * c[1]) + x2 * (c[2] + x * c[3]);
    double high = (c[4] + x * c[5]) + x2 * (c[6] + x * c[7]);
    return low + x2 * x2 * high;
}

int main(void) {
    const double coefficients[8] = {3, -1, 4, -1, 5, -9, 2, 6};
    for (double x = -1; x <= 2; x += 0.5)
        printf("%4.1f %12.6f %12.6f\n", x, horner(coefficients, x), estrin(coefficients, x));
    return 0;
}
