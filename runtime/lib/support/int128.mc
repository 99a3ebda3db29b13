/* The arithmetic and conversions that gcc's and clang's code calls for `__int128`.
 *
 * The psABI passes such an integer just as it passes a `struct wide`: in two registers, low half first. */
#include "../binary128.h"
#include "../binary32.h"
#include "../binary64.h"

INLINE bool has_sign(struct wide a) { return a.high >> 63; }
INLINE struct wide negated_if(bool negative, struct wide a) { return negative ? wide_subtract(widen(0), a) : a; }
INLINE struct wide magnitude(struct wide a) { return negated_if(has_sign(a), a); }
INLINE struct wide inverted(struct wide a) { return (struct wide){~a.low, ~a.high}; }

static int bit_length(struct wide a) {
    return a.high ? 128 - __builtin_clzl(a.high) : a.low ? 64 - __builtin_clzl(a.low) : 0;
}

PUBLIC struct wide __ashlti3(struct wide a, int count) { return shift_left(a, count); }
PUBLIC struct wide __lshrti3(struct wide a, int count) { return shift_right(a, count); }
PUBLIC struct wide __ashrti3(struct wide a, int count) {
    return has_sign(a) ? inverted(shift_right(inverted(a), count)) : shift_right(a, count);
}

PUBLIC struct wide __multi3(struct wide a, struct wide b) {
    /* The full product of the low halves, from their 32-bit pieces. */
    uint64_t a0 = (uint32_t)a.low, a1 = a.low >> 32, b0 = (uint32_t)b.low, b1 = b.low >> 32;
    struct wide middle = wide_add(widen(a0 * b1), widen(a1 * b0));
    struct wide product = wide_add((struct wide){a0 * b0, a1 * b1}, shift_left(middle, 32));
    product.high += a.low * b.high + a.high * b.low;
    return product;
}

/* Long division, one bit of the quotient at a time. */
PUBLIC struct wide __udivmodti4(struct wide a, struct wide b, struct wide *remainder) {
    struct wide quotient = widen(0);
    if (a.high == 0 && b.high == 0) {
        quotient.low = a.low / b.low;
        a.low %= b.low;
    } else {
        for (int place = bit_length(a) - bit_length(b); place >= 0; place--) {
            struct wide multiple = shift_left(b, place & 127);
            bool fits = !wide_less(a, multiple);
            if (fits) a = wide_subtract(a, multiple);
            quotient = append_bit(quotient, fits);
        }
    }
    if (remainder) *remainder = a;
    return quotient;
}

PUBLIC struct wide __divmodti4(struct wide a, struct wide b, struct wide *remainder) {
    struct wide rest, quotient = __udivmodti4(magnitude(a), magnitude(b), &rest);
    if (remainder) *remainder = negated_if(has_sign(a), rest);
    return negated_if(has_sign(a) != has_sign(b), quotient);
}

PUBLIC struct wide __udivti3(struct wide a, struct wide b) { return __udivmodti4(a, b, NULL); }
PUBLIC struct wide __divti3(struct wide a, struct wide b) { return __divmodti4(a, b, NULL); }

PUBLIC struct wide __umodti3(struct wide a, struct wide b) {
    struct wide remainder;
    __udivmodti4(a, b, &remainder);
    return remainder;
}

PUBLIC struct wide __modti3(struct wide a, struct wide b) {
    struct wide remainder;
    __divmodti4(a, b, &remainder);
    return remainder;
}

INLINE struct real from_unsigned(struct wide a) { return (struct real){a, 0, FINITE, false}; }
INLINE struct real from_signed(struct wide a) { return (struct real){magnitude(a), 0, FINITE, has_sign(a)}; }

static float to_float(struct real x) { return (union binary32){.bits = encode(x, SINGLE).low}.value; }
static double to_double(struct real x) { return from_bits(encode(x, DOUBLE).low); }

PUBLIC float __floattisf(struct wide a) { return to_float(from_signed(a)); }
PUBLIC float __floatuntisf(struct wide a) { return to_float(from_unsigned(a)); }
PUBLIC double __floattidf(struct wide a) { return to_double(from_signed(a)); }
PUBLIC double __floatuntidf(struct wide a) { return to_double(from_unsigned(a)); }
PUBLIC long double __floattitf(struct wide a) { return __mcc_pack(from_signed(a)); }
PUBLIC long double __floatuntitf(struct wide a) { return __mcc_pack(from_unsigned(a)); }

/* Drops the fraction. C leaves the result undefined if it does not fit, so signedness makes no difference. */
static struct wide to_integer(struct real x) {
    if (x.exponent < 0) return negated_if(x.negative, shift_right(x.significand, -x.exponent));
    return negated_if(x.negative, shift_left(x.significand, smaller(x.exponent, 127)));
}

PUBLIC struct wide __fixdfti(double x) { return to_integer(decode(widen(to_bits(x)), DOUBLE)); }
PUBLIC struct wide __fixunsdfti(double x) { return __fixdfti(x); }
PUBLIC struct wide __fixsfti(float x) { return __fixdfti(x); }
PUBLIC struct wide __fixunssfti(float x) { return __fixdfti(x); }
PUBLIC struct wide __fixtfti(long double x) { return to_integer(unpack(x)); }
PUBLIC struct wide __fixunstfti(long double x) { return __fixtfti(x); }
