/* Reading floating-point numbers, correctly rounded.
 *
 * A decimal number is d * 10^e. If d and 10^|e| are both exact in the format, one multiplication or
 * division rounds correctly. Otherwise the number is written as a ratio of big integers times a
 * power of two, and long division gives its first 64 bits and whether any more follow. That is all
 * that rounding needs, and hexadecimal numbers give it directly. */
#include "../binary64.h"
#include "number.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    /* A tie between two doubles has at most 768 significant digits. Of the later ones it matters
     * only whether all are zero. */
    DECIMAL_DIGITS = 770,
    HEX_DIGITS = 16,
    /* Numbers beyond these powers of ten overflow or round to zero. */
    LARGEST_POWER = 310,
    SMALLEST_POWER = -330,
    /* Enough for 10^770 and for 5^(770 + 330), each of about 2560 bits. */
    LIMBS = 84,
};

struct format {
    int precision, min_exponent, max_exponent; /* The last two are those of the leading bit. */
    int exact_digits, exact_power;
};

static const struct format binary32 = {FLT_MANT_DIG, FLT_MIN_EXP - 1, FLT_MAX_EXP - 1, 7, 10};
static const struct format binary64 = {DBL_MANT_DIG, DBL_MIN_EXP - 1, DBL_MAX_EXP - 1, 15, 22};

/* The significant digits of a number, whose value is digits * base^scale. */
struct numeral {
    unsigned char digits[DECIMAL_DIGITS];
    int count;
    long scale;
    bool truncated; /* A digit other than zero did not fit. */
};

/* A natural number in base 2^32, least significant limb first and without leading zeros. */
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

static double out_of_range(double result) {
    errno = ERANGE;
    return result;
}

/* 2^exponent for any exponent that a double can hold, subnormal ones included. */
static double power_of_two(long exponent) {
    long biased = exponent + EXPONENT_BIAS;
    return from_bits(biased > 0 ? (uint64_t)biased << FRACTION_BITS : HIDDEN_BIT >> (1 - biased));
}

/* Rounds bits * 2^exponent, which is a little more than that if `inexact`, to nearest or even. */
static double round_binary(uint64_t bits, long exponent, bool inexact,
                           const struct format *format) {
    int zeros = __builtin_clzl(bits);
    bits <<= zeros;
    long leading = exponent + 63 - zeros;
    if (leading > format->max_exponent) return out_of_range(HUGE_VAL);

    long kept = format->precision;
    if (leading < format->min_exponent) kept -= format->min_exponent - leading;
    if (kept < 0) return out_of_range(0);
    uint64_t significand = kept ? bits >> (64 - kept) : 0, dropped = bits << kept | inexact;
    if (dropped > SIGN_BIT || (dropped == SIGN_BIT && significand & 1)) significand++;

    if (leading == format->max_exponent && significand >> kept) return out_of_range(HUGE_VAL);
    if (leading < format->min_exponent && dropped) errno = ERANGE;
    return significand * power_of_two(leading - kept + 1);
}

static uint64_t small_value(const struct numeral *numeral, unsigned base) {
    uint64_t value = 0;
    for (int i = 0; i < numeral->count; i++) value = value * base + numeral->digits[i];
    return value;
}

/* The common case of up to 18 digits with up to 26 places, in which each number fits in a word. */
static double divide_words(uint64_t numerator, long places, const struct format *format) {
    uint64_t denominator = 1;
    for (long i = 0; i < places; i++) denominator *= 5;
    uint64_t quotient = numerator / denominator, rest = numerator % denominator;
    long exponent = -places;
    for (; quotient < 1UL << 55; exponent--) {
        bool fits = 2 * rest >= denominator;
        rest = 2 * rest - (fits ? denominator : 0);
        quotient = quotient << 1 | fits;
    }
    return round_binary(quotient, exponent, rest != 0, format);
}

static double divide_exactly(const struct numeral *numeral, long power,
                             const struct format *format) {
    if (numeral->count <= 18 && power <= 0 && power >= -26)
        return divide_words(small_value(numeral, 10), -power, format);

    struct natural numerator, denominator;
    numerator.length = denominator.length = 0;
    for (int i = 0; i < numeral->count; i++) multiply_add(&numerator, 10, numeral->digits[i]);
    multiply_add(&denominator, 1, 1);
    multiply_by_power(&numerator, 5, power);
    multiply_by_power(&denominator, 5, -power);

    /* With equal lengths, the ratio lies between 1/2 and 2. */
    int excess = bit_length(&numerator) - bit_length(&denominator);
    multiply_by_power(&denominator, 2, excess);
    multiply_by_power(&numerator, 2, -excess);

    uint64_t quotient = 0;
    for (int i = 0; i < 64; i++) {
        bool fits = !is_less(&numerator, &denominator);
        if (fits) subtract(&numerator, &denominator);
        quotient = quotient << 1 | fits;
        multiply_add(&numerator, 2, 0);
    }
    return round_binary(quotient, power + excess - 63, numerator.length || numeral->truncated,
                        format);
}

static double convert_decimal(const struct numeral *numeral, long power,
                              const struct format *format) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (power + numeral->count > LARGEST_POWER) return out_of_range(HUGE_VAL);
    if (power + numeral->count < SMALLEST_POWER) return out_of_range(0);
    if (numeral->count > format->exact_digits || power > format->exact_power ||
        power < -format->exact_power)
        return divide_exactly(numeral, power, format);
    /* For a float this rounds twice, which is harmless: a double has over twice the bits. */
    double digits = small_value(numeral, 10);
    double value = power < 0 ? digits / powers[-power] : digits * powers[power];
    return format == &binary32 ? (float)value : value;
}

static bool starts_numeral(const char *at, unsigned base) {
    return digit_value(at[*at == '.']) < base;
}

static const char *read_numeral(const char *at, unsigned base, int capacity,
                                struct numeral *numeral) {
    numeral->count = numeral->scale = 0;
    numeral->truncated = false;
    for (bool in_fraction = false;; at++) {
        unsigned digit = digit_value(*at);
        if (*at == '.' && !in_fraction) {
            in_fraction = true;
        } else if (digit >= base) {
            return at;
        } else if (numeral->count < capacity) {
            if (digit || numeral->count) numeral->digits[numeral->count++] = digit;
            numeral->scale -= in_fraction;
        } else {
            numeral->truncated |= digit != 0;
            numeral->scale += !in_fraction;
        }
    }
}

static const char *read_exponent(const char *start, char marker, long *exponent) {
    *exponent = 0;
    if (tolower(*start) != marker) return start;
    bool negative;
    const char *at = read_sign(start + 1, &negative);
    if (!isdigit(*at)) return start;
    /* Saturate far beyond what the digits of any string could make up for. */
    for (; isdigit(*at); at++)
        if (*exponent < 1L << 50) *exponent = *exponent * 10 + (*at - '0');
    if (negative) *exponent = -*exponent;
    return at;
}

static bool skip_word(const char **at, const char *word) {
    size_t length = 0;
    for (; word[length]; length++)
        if (tolower((*at)[length]) != word[length]) return false;
    *at += length;
    return true;
}

static const char *skip_nan_payload(const char *start) {
    if (*start != '(') return start;
    const char *at = start + 1;
    while (isalnum(*at) || *at == '_') at++;
    return *at == ')' ? at + 1 : start;
}

/* Reads a number without its sign. Returns where it ends, or null if there is none. */
static const char *read_magnitude(const char *at, const struct format *format, double *value) {
    struct numeral numeral;
    long exponent;
    if (has_hex_prefix(at) && starts_numeral(at + 2, 16)) {
        at = read_exponent(read_numeral(at + 2, 16, HEX_DIGITS, &numeral), 'p', &exponent);
        exponent += 4 * numeral.scale;
        if (numeral.count)
            *value = round_binary(small_value(&numeral, 16), exponent, numeral.truncated, format);
    } else if (starts_numeral(at, 10)) {
        at = read_exponent(read_numeral(at, 10, DECIMAL_DIGITS, &numeral), 'e', &exponent);
        if (numeral.count) *value = convert_decimal(&numeral, exponent + numeral.scale, format);
    } else if (skip_word(&at, "infinity") || skip_word(&at, "inf")) {
        *value = HUGE_VAL;
    } else if (skip_word(&at, "nan")) {
        at = skip_nan_payload(at);
        *value = __builtin_nan("");
    } else {
        return NULL;
    }
    return at;
}

double __mcc_parse_float(const char *text, char **end, bool single) {
    bool negative;
    double value = 0;
    const char *at = read_sign(skip_space(text), &negative);
    at = read_magnitude(at, single ? &binary32 : &binary64, &value);
    if (end) *end = (char *)(at ? at : text);
    return at && negative ? -value : value;
}

PUBLIC double strtod(const char *text, char **end) { return __mcc_parse_float(text, end, false); }
PUBLIC float strtof(const char *text, char **end) { return __mcc_parse_float(text, end, true); }
PUBLIC double atof(const char *text) { return __mcc_parse_float(text, NULL, false); }
