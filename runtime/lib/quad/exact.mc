/* The functions of <math.h> for long double whose results are exact, or are rounded once. */
#include "../binary128.h"
#include <float.h>
#include <limits.h>
#include <math.h>

INLINE bool has_sign(long double x) { return quad_bits(x).high >> 63; }
INLINE long double magnitude(long double x) { return has_sign(x) ? -x : x; }
INLINE long double signed_as(long double x, long double y) {
    return has_sign(x) == has_sign(y) ? x : -x;
}
INLINE bool has_exponent(struct real x) { return x.kind == FINITE && !is_zero(x); }

static long double failure(int error, long double result) {
    errno = error;
    return result;
}

double __mcc_same_class(long double value) {
    struct real x = unpack(value);
    bool is_normal = shift_right(x.significand, QUAD_FRACTION_BITS).low;
    double like = x.kind == NOT_A_NUMBER ? __builtin_nan("")
                  : x.kind == INFINITE   ? HUGE_VAL
                  : is_normal            ? 1
                  : is_zero(x)           ? 0
                                         : DBL_TRUE_MIN;
    return x.negative ? -like : like;
}

int __mcc_comparel(long double x, long double y) { return x < y ? -1 : x > y ? 1 : x == y ? 0 : 2; }

PUBLIC long double fabsl(long double x) { return magnitude(x); }
PUBLIC long double copysignl(long double x, long double sign) { return signed_as(x, sign); }
PUBLIC long double fminl(long double x, long double y) { return x < y || y != y ? x : y; }
PUBLIC long double fmaxl(long double x, long double y) { return x > y || y != y ? x : y; }
PUBLIC long double fdiml(long double x, long double y) { return x <= y ? 0 : x - y; }

static long double toward_zero(long double value) {
    struct real x = unpack(value);
    if (x.exponent >= 0) return value;
    x.significand = shift_right(x.significand, -x.exponent);
    x.exponent = 0;
    return __mcc_pack(x);
}

/* From 2^112 up every long double is an integer. */
static long double to_even(long double x) {
    return magnitude(x) < 0x1p112L ? signed_as((magnitude(x) + 0x1p112L) - 0x1p112L, x) : x;
}

static long double half_away(long double x) {
    long double whole = toward_zero(x);
    return magnitude(x - whole) >= 0.5L ? whole + signed_as(1, x) : whole;
}

PUBLIC long double floorl(long double x) {
    long double whole = toward_zero(x);
    return whole > x ? whole - 1 : whole;
}

PUBLIC long double ceill(long double x) {
    long double whole = toward_zero(x);
    return whole < x ? whole + 1 : whole;
}

PUBLIC long double truncl(long double x) { return toward_zero(x); }
PUBLIC long double roundl(long double x) { return half_away(x); }
PUBLIC long double rintl(long double x) { return to_even(x); }
PUBLIC long double nearbyintl(long double x) { return to_even(x); }
PUBLIC long lroundl(long double x) { return half_away(x); }
PUBLIC long long llroundl(long double x) { return half_away(x); }
PUBLIC long lrintl(long double x) { return to_even(x); }
PUBLIC long long llrintl(long double x) { return to_even(x); }

PUBLIC long double modfl(long double x, long double *whole) {
    *whole = toward_zero(x);
    return signed_as(x == *whole ? 0 : x - *whole, x);
}

PUBLIC long double frexpl(long double value, int *exponent) {
    struct real x = normalised(unpack(value), 127);
    *exponent = has_exponent(x) ? x.exponent + 128 : 0;
    x.exponent = -128;
    return __mcc_pack(x);
}

PUBLIC int ilogbl(long double value) {
    struct real x = normalised(unpack(value), 127);
    return has_exponent(x) ? x.exponent + 127 : is_zero(x) ? FP_ILOGB0 : INT_MAX;
}

static long double scale(long double value, int amount) {
    struct real x = unpack(value);
    x.exponent += amount;
    long double result = __mcc_pack(x);
    return has_exponent(x) && !has_exponent(unpack(result)) ? failure(ERANGE, result) : result;
}

PUBLIC long double ldexpl(long double x, int exponent) { return scale(x, exponent); }
PUBLIC long double scalbnl(long double x, int exponent) { return scale(x, exponent); }

/* Numbers of one sign are ordered as their bits are. */
PUBLIC long double nextafterl(long double x, long double toward) {
    if (x != x || toward != toward) return x + toward;
    if (x == toward) return toward;
    if (x == 0) return signed_as(LDBL_TRUE_MIN, toward);
    struct wide bits = quad_bits(x), one = widen(1);
    return quad_from((x < toward) == (x > 0) ? wide_add(bits, one) : wide_subtract(bits, one));
}

/* Long division of the significands. */
PUBLIC long double fmodl(long double x, long double y) {
    struct real rest = normalised(unpack(x), 126), divisor = normalised(unpack(y), 126);
    if (x != x || y != y) return x + y;
    if (rest.kind == INFINITE || is_zero(divisor)) return failure(EDOM, NAN);
    if (magnitude(x) < magnitude(y)) return x;
    for (;; rest.exponent--) {
        if (!wide_less(rest.significand, divisor.significand))
            rest.significand = wide_subtract(rest.significand, divisor.significand);
        if (rest.exponent == divisor.exponent) return __mcc_pack(rest);
        rest.significand = shift_left(rest.significand, 1);
    }
}

/* Each step brings down two bits of the operand, and finds one of the root. */
PUBLIC long double sqrtl(long double value) {
    enum { STEPS = QUAD_FRACTION_BITS + 2 };
    if (value < 0) return failure(EDOM, NAN);
    struct real x = normalised(unpack(value), 126);
    if (!has_exponent(x)) return __mcc_pack(x);
    if (x.exponent & 1) x = normalised(x, 127);
    struct wide root = widen(0), rest = widen(0);
    for (int i = 0; i < STEPS; i++) {
        rest = wide_add(shift_left(rest, 2), shift_right(x.significand, 126));
        x.significand = shift_left(x.significand, 2);
        struct wide trial = wide_add(shift_left(root, 2), widen(1));
        bool fits = !wide_less(rest, trial);
        if (fits) rest = wide_subtract(rest, trial);
        root = append_bit(root, fits);
    }
    x.significand = append_bit(root, !wide_is_zero(rest));
    x.exponent = x.exponent / 2 + 64 - STEPS - 1;
    return __mcc_pack(x);
}
