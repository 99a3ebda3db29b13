/* The layout of a double: a sign, 11 bits of biased exponent and 52 bits of fraction. */
#ifndef MCC_BINARY64_H
#define MCC_BINARY64_H

#include "internal.h"

#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023
#define SIGN_BIT (1UL << 63)
#define HIDDEN_BIT (1UL << FRACTION_BITS)
#define FRACTION_MASK (HIDDEN_BIT - 1)

union binary64 {
    double value;
    uint64_t bits;
};

INLINE uint64_t to_bits(double value) { return (union binary64){.value = value}.bits; }
INLINE double from_bits(uint64_t bits) { return (union binary64){.bits = bits}.value; }
INLINE bool is_negative(double value) { return to_bits(value) >> 63; }
INLINE int biased_exponent(double value) { return to_bits(value) >> FRACTION_BITS & 0x7ff; }

/* Returns the integer m and sets e such that the magnitude of a finite value is m * 2^e. */
INLINE uint64_t decompose(double value, int *exponent) {
    int biased = biased_exponent(value);
    *exponent = (biased ? biased : 1) - EXPONENT_BIAS - FRACTION_BITS;
    return (to_bits(value) & FRACTION_MASK) | (biased ? HIDDEN_BIT : 0);
}

#endif
