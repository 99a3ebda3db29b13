/* The elementary functions at zeros, infinities, poles and the ends of the range. */
#include "support.h"
#include <errno.h>
#include <float.h>
#include <math.h>

static const double values[] = {0.0, -0.0, 1,     -1,       0.5,          -2,       3,         -3,
                                710, -745, 1e300, -DBL_MAX, DBL_TRUE_MIN, INFINITY, -INFINITY, NAN};

static void show(double value) { printf(isnan(value) ? " nan" : " %.12g", value); }

static void unary(const char *name, double (*wide)(double), float (*narrow)(float)) {
    printf("%s:", name);
    for (size_t i = 0; i < COUNT_OF(values); i++) show(wide(values[i]));
    printf(" | %.5g\n", narrow(0.75f) == narrow(0.75f) ? narrow(0.75f) : narrow(1.75f));
}

static void binary(const char *name, double (*wide)(double, double),
                   float (*narrow)(float, float)) {
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        printf("%s %g:", name, values[i]);
        for (size_t j = 0; j < COUNT_OF(values); j++) show(wide(values[i], values[j]));
        putchar('\n');
    }
    printf("%.5g\n", narrow(0.75f, 2.5f));
}

#define TEST(arity, name) arity(#name, name, name##f)

int main(void) {
    TEST(unary, exp);
    TEST(unary, exp2);
    TEST(unary, expm1);
    TEST(unary, log);
    TEST(unary, log2);
    TEST(unary, log10);
    TEST(unary, log1p);
    TEST(unary, cbrt);
    TEST(unary, sin);
    TEST(unary, cos);
    TEST(unary, tan);
    TEST(unary, asin);
    TEST(unary, acos);
    TEST(unary, atan);
    TEST(unary, sinh);
    TEST(unary, cosh);
    TEST(unary, tanh);
    TEST(unary, asinh);
    TEST(unary, acosh);
    TEST(unary, atanh);
    TEST(binary, pow);
    TEST(binary, atan2);
    TEST(binary, hypot);

    /* A result that a double can hold must come out exactly. */
    double power = 1;
    for (int n = 0; n <= 22; n++, power *= 10) CHECK(pow(10, n) == power && log10(power) == n);
    for (int n = -1074; n <= 1023; n++)
        CHECK(exp2(n) == ldexp(1, n) && pow(2, n) == ldexp(1, n) && log2(ldexp(1, n)) == n);
    for (int n = 1; n < 300; n++)
        CHECK(pow(-n, 3) == -n * n * n && pow(n * n, 0.5) == n && hypot(3 * n, 4 * n) == 5 * n);

    volatile double minus_one = -1;
    CHECK((errno = 0, isnan(log(minus_one))) && errno == EDOM);
    CHECK((errno = 0, isinf(exp(-1000 * minus_one))) && errno == ERANGE);
}
