/* Natural numbers of many words, with just what long division needs. */
#ifndef MCC_NATURAL_H
#define MCC_NATURAL_H

#include "../internal.h"

/* Enough for the digits and the powers of a long double: 10^11570 and 5^(11570 + 4970), each of
 * under 38,500 bits. */
enum { LIMBS = 1208 };

/* In base 2^32, least significant limb first and without leading zeros. */
struct natural {
    int length;
    uint32_t limbs[LIMBS];
};

static void multiply_add(struct natural *number, uint32_t factor, uint64_t carry) {
    for (int i = 0; i < number->length; i++) {
        carry += (uint64_t)number->limbs[i] * factor;
        number->limbs[i] = carry;
        carry >>= 32;
    }
    if (carry) number->limbs[number->length++] = carry;
}

/* Multiplies by base^power for a base up to 5, thirteen factors at a time. */
static void multiply_by_power(struct natural *number, uint32_t base, long power) {
    while (power > 0) {
        uint32_t factor = 1;
        for (int i = 0; i < 13 && power > 0; i++, power--) factor *= base;
        multiply_add(number, factor, 0);
    }
}

static int bit_length(const struct natural *number) {
    return 32 * number->length - __builtin_clz(number->limbs[number->length - 1]);
}

static bool is_less(const struct natural *a, const struct natural *b) {
    if (a->length != b->length) return a->length < b->length;
    int i = a->length - 1;
    while (i > 0 && a->limbs[i] == b->limbs[i]) i--;
    return a->limbs[i] < b->limbs[i];
}

static void subtract(struct natural *a, const struct natural *b) {
    int64_t borrow = 0;
    for (int i = 0; i < a->length; i++) {
        borrow += (int64_t)a->limbs[i] - (i < b->length ? b->limbs[i] : 0);
        a->limbs[i] = borrow;
        borrow >>= 32;
    }
    while (a->length && a->limbs[a->length - 1] == 0) a->length--;
}

#endif
