/* Reading numbers from text: what strtol and strtod share with scanf. */
#ifndef MCC_NUMBER_H
#define MCC_NUMBER_H

#include "../binary64.h"
#include "../internal.h"
#include <ctype.h>

/* An integer as it is being read. */
struct integer {
    uint64_t magnitude;
    bool negative, overflowed;
};

INLINE void append_digit(struct integer *integer, unsigned base, unsigned digit) {
    /* No base is above 64, so the division is needed only near the limit. */
    if (integer->magnitude >> 58 && integer->magnitude > (UINT64_MAX - digit) / base)
        integer->overflowed = true;
    integer->magnitude = integer->magnitude * base + digit;
}

/* The value in 64 bits. One that does not fit gives the nearest limit and sets ERANGE. */
INLINE uint64_t integer_value(const struct integer *integer, bool is_signed) {
    uint64_t limit = is_signed ? (uint64_t)INT64_MAX + integer->negative : UINT64_MAX;
    if (integer->overflowed || integer->magnitude > limit) {
        errno = ERANGE;
        return limit;
    }
    return integer->negative ? -integer->magnitude : integer->magnitude;
}

INLINE const char *skip_space(const char *text) {
    while (isspace(*text)) text++;
    return text;
}

INLINE const char *read_sign(const char *text, bool *negative) {
    *negative = *text == '-';
    return text + (*text == '-' || *text == '+');
}

INLINE bool has_hex_prefix(const char *text) { return text[0] == '0' && tolower(text[1]) == 'x'; }

/* strtod, or with `single` strtof, whose result a double holds exactly. */
double __mcc_parse_float(const char *text, char **end, bool single);
long double __mcc_parse_long_double(const char *text, char **end);

/* A double as a float. The instruction that converts would lose the sign of a NaN. */
INLINE float narrowed(double value) {
    if (value == value) return value;
    return is_negative(value) ? -__builtin_nanf("") : __builtin_nanf("");
}

#endif
