/* The error function: its Taylor series near zero, and Laplace's continued fraction in the tails. */
#include "pair.h"

#define ROOT_PI ((pair){0x1.c5bf891b4ef6bp+0, -0x1.618f13eb7ca89p-54})

/* Up to here the series loses some 30 of a pair's bits, and from here the fraction needs few terms. */
#define TAIL 3
enum { FRACTION_TERMS = 64 };

/* erf(x) = 2 / sqrt(pi) * sum of (-1)^n x^(2n+1) / (n! (2n+1)). */
static pair series(double x) {
    pair square = negate(exact_product(x, x)), power = widen(2 * x), sum = power;
    for (int n = 1; fabs(power.high) > 0x1p-90 * fabs(x); n++) {
        power = divide(multiply(power, square), widen(n));
        sum = add(sum, divide(power, widen(2 * n + 1)));
    }
    return divide(sum, ROOT_PI);
}

/* erfc(x) = e^(-x^2) / sqrt(pi) / (x + (1/2) / (x + (2/2) / (x + ...))). */
static double tail(double x) {
    pair fraction = widen(x);
    for (int n = FRACTION_TERMS; n > 0; n--) fraction = add(widen(x), divide(widen(n / 2.0), fraction));
    return __mcc_exp(negate(add(exact_product(x, x), log_pair(multiply(fraction, ROOT_PI)))), 0);
}

PUBLIC double erf(double x) {
    if (isnan(x) || x == 0) return x;
    /* Scaling keeps the products of a very small argument exact. */
    if (fabs(x) < 0x1p-900) return series(x * 0x1p200).high * 0x1p-200;
    if (fabs(x) < TAIL) return series(x).high;
    return with_sign_of(fabs(x) < 6 ? 1 - tail(fabs(x)) : 1, x);
}

PUBLIC double erfc(double x) {
    if (isnan(x)) return x;
    if (fabs(x) < 0x1p-60) return 1;
    if (fabs(x) < TAIL) return add(widen(1), negate(series(x))).high;
    if (x < 0) return x > -6 ? 2 - tail(-x) : 2;
    return x < 28 ? tail(x) : isinf(x) ? 0 : range_error(0);
}
