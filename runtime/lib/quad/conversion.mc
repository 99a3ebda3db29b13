/* Conversions to and from long double, under the names that compilers call. */
#include "../binary128.h"
#include "../binary32.h"
#include "../binary64.h"

PUBLIC long double __extendsftf2(float x) {
    return __mcc_pack(decode(widen((union binary32){.value = x}.bits), SINGLE));
}

PUBLIC float __trunctfsf2(long double x) {
    return (union binary32){.bits = encode(unpack(x), SINGLE).low}.value;
}

PUBLIC long double __extenddftf2(double x) { return __mcc_pack(decode(widen(to_bits(x)), DOUBLE)); }
PUBLIC double __trunctfdf2(long double x) { return from_bits(encode(unpack(x), DOUBLE).low); }

static long double from_integer(uint64_t magnitude, bool negative) {
    return __mcc_pack((struct real){widen(magnitude), 0, FINITE, negative});
}

PUBLIC long double __floatditf(long n) { return from_integer(n < 0 ? -(uint64_t)n : n, n < 0); }
PUBLIC long double __floatunditf(unsigned long n) { return from_integer(n, false); }
PUBLIC long double __floatsitf(int n) { return __floatditf(n); }
PUBLIC long double __floatunsitf(unsigned n) { return from_integer(n, false); }

/* Drops the fraction. A magnitude above the limit for its sign becomes that limit. */
static uint64_t to_integer(long double value, uint64_t negative_limit, uint64_t positive_limit) {
    struct real x = unpack(value);
    uint64_t limit = x.negative ? negative_limit : positive_limit;
    struct wide whole = x.exponent < 0 ? shift_right(x.significand, -x.exponent) : widen(limit);
    uint64_t magnitude = wide_less(whole, widen(limit)) ? whole.low : limit;
    return x.negative ? -magnitude : magnitude;
}

PUBLIC long __fixtfdi(long double x) { return to_integer(x, 1UL << 63, INT64_MAX); }
PUBLIC unsigned long __fixunstfdi(long double x) { return to_integer(x, 0, UINT64_MAX); }
PUBLIC int __fixtfsi(long double x) { return to_integer(x, 1UL << 31, INT32_MAX); }
PUBLIC unsigned __fixunstfsi(long double x) { return to_integer(x, 0, UINT32_MAX); }
