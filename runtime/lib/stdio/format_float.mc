/* The conversions %a, %e, %f and %g, correctly rounded.
 *
 * A number is m * 2^e, so its decimal expansion is finite. The integer part is converted whole. The
 * fraction is kept as a big binary number: each multiplication by 10^9 pushes the next nine digits
 * out of its top. That goes on until the rounding digit is known, and what is left of the fraction
 * then tells a tie from a near miss. */
#include "../binary128.h"
#include "../binary64.h"
#include "format.h"
#include <string.h>

enum {
    GROUP_DIGITS = 9,
    GROUP = 1000000000,
    LIMBS = 552, /* For a long double: 4933 digits in groups, or 16494 bits. */
    MOST_DIGITS = 11563 + 2 * GROUP_DIGITS,
};

/* The number 0.d1 d2 ... * 10^point. The first digit is not zero; those past `count` are. */
struct decimal {
    long count, point;
    char digits[MOST_DIGITS];
};

/* A binary fraction in base 2^32. The point is after limbs[end - 1], which is most significant. */
struct fraction {
    int first, end;
    uint32_t limbs[LIMBS];
};

/* Appends nine digits, less any that would be leading zeros, and returns how many those were. */
static int append_group(struct decimal *decimal, uint32_t group) {
    char buffer[GROUP_DIGITS], *end = buffer + GROUP_DIGITS, *at = decimal_digits(end, group);
    if (decimal->count)
        while (at != buffer) *--at = '0';
    memcpy(decimal->digits + decimal->count, at, end - at);
    decimal->count += end - at;
    return at - buffer;
}

/* Divides by 10^9, and returns the remainder. */
static uint32_t take_group(struct wide *integer) {
    uint64_t middle = integer->high % GROUP << 32 | integer->low >> 32;
    uint64_t low = middle % GROUP << 32 | (uint32_t)integer->low;
    *integer = (struct wide){middle / GROUP << 32 | low / GROUP, integer->high / GROUP};
    return low % GROUP;
}

/* Sets the decimal to integer * 2^shift, by doubling in base 10^9. */
static void expand_integer(struct decimal *decimal, struct wide integer, int shift) {
    uint32_t groups[LIMBS];
    int length = 0;
    while (integer.high) groups[length++] = take_group(&integer);
    for (; integer.low; integer.low /= GROUP) groups[length++] = integer.low % GROUP;
    for (; shift > 0; shift -= 29) {
        uint64_t carry = 0;
        for (int i = 0; i < length; i++) {
            carry += (uint64_t)groups[i] << smaller(shift, 29);
            groups[i] = carry % GROUP;
            carry /= GROUP;
        }
        if (carry) groups[length++] = carry;
    }
    decimal->count = 0;
    while (length) append_group(decimal, groups[--length]);
    decimal->point = decimal->count;
}

/* Sets the fraction to that of significand / 2^bits. */
static void set_fraction(struct fraction *fraction, struct wide significand, int bits) {
    fraction->first = 0;
    fraction->end = (bits + 31) / 32;
    int shift = 32 * fraction->end - bits;
    fraction->limbs[0] = significand.low << shift;
    significand = shift_right(significand, 32 - shift);
    for (int i = 1; i < fraction->end; i++, significand = shift_right(significand, 32))
        fraction->limbs[i] = significand.low;
}

static bool is_exhausted(struct fraction *fraction) {
    while (fraction->first < fraction->end && fraction->limbs[fraction->first] == 0)
        fraction->first++;
    return fraction->first == fraction->end;
}

static uint32_t next_group(struct fraction *fraction) {
    uint64_t carry = 0;
    for (int i = fraction->first; i < fraction->end; i++) {
        carry += (uint64_t)fraction->limbs[i] * GROUP;
        fraction->limbs[i] = carry;
        carry >>= 32;
    }
    return carry;
}

/* Keeps `kept` digits, rounding to nearest or even. `more` says that the expansion goes on. */
static void round_to(struct decimal *decimal, long kept, bool more) {
    char *digits = decimal->digits;
    if (kept >= decimal->count) return;
    if (kept < 0) {
        decimal->count = 0;
        return;
    }
    for (long i = kept + 1; i < decimal->count; i++) more |= digits[i] != '0';
    bool odd = kept > 0 && digits[kept - 1] & 1;
    if (digits[kept] > '5' || (digits[kept] == '5' && (more || odd))) {
        while (kept > 0 && digits[kept - 1] == '9') kept--;
        if (kept == 0) {
            digits[kept++] = '0';
            decimal->point++;
        }
        digits[kept - 1]++;
    }
    decimal->count = kept;
}

/* Rounds a magnitude to `places` digits: after the point if `fixed`, and otherwise in all. */
static void expand(struct decimal *decimal, const struct real *value, bool fixed, long places) {
    int exponent = is_zero(*value) ? 0 : value->exponent;
    struct wide significand = value->significand;
    struct fraction fraction;
    fraction.first = fraction.end = 0;
    if (exponent >= 0) {
        expand_integer(decimal, significand, exponent);
    } else {
        expand_integer(decimal, shift_right(significand, -exponent), 0);
        set_fraction(&fraction, significand, -exponent);
    }
    while (!is_exhausted(&fraction) && decimal->count <= places + (fixed ? decimal->point : 0))
        decimal->point -= append_group(decimal, next_group(&fraction));
    round_to(decimal, places + (fixed ? decimal->point : 0), !is_exhausted(&fraction));

    while (decimal->count && decimal->digits[decimal->count - 1] == '0') decimal->count--;
    if (decimal->count == 0) decimal->point = 1;
}

/* Emits `length` digits from index `first`, which may lie before or after the stored ones. */
static void emit_digits(struct sink *sink, const struct decimal *decimal, long first, long length) {
    if (first < 0) {
        long zeros = smaller(-first, length);
        __mcc_emit_repeated(sink, '0', zeros);
        length -= zeros;
        first = 0;
    }
    if (first < decimal->count) {
        long stored = smaller(decimal->count - first, length);
        __mcc_emit(sink, decimal->digits + first, stored);
        length -= stored;
    }
    __mcc_emit_repeated(sink, '0', length);
}

/* Emits a whole field: the digits before index `point`, `places` more, and a suffix. */
static void emit_number(struct sink *sink, const struct specification *spec, const char *prefix,
                        const struct decimal *decimal, long point, long places,
                        const char *suffix) {
    long whole = point > 0 ? point : 1, suffix_length = strlen(suffix);
    bool has_point = places > 0 || spec->flags & ALTERNATE;
    long length = whole + has_point + places + suffix_length;
    long trailing = __mcc_open_field(sink, spec->flags, spec->width, prefix, length);
    emit_digits(sink, decimal, point - whole, whole);
    __mcc_emit(sink, ".", has_point);
    emit_digits(sink, decimal, point, places);
    __mcc_emit(sink, suffix, suffix_length);
    __mcc_emit_repeated(sink, ' ', trailing);
}

/* Emits a number with one digit before the point, and then `e+05` or `p-1022`. */
static void emit_scientific(struct sink *sink, const struct specification *spec, const char *prefix,
                            const struct decimal *decimal, long places, char marker) {
    long exponent = decimal->point - 1, least_digits = marker == 'e' ? 2 : 1;
    char buffer[8] = "", *end = buffer + sizeof buffer - 1;
    char *suffix = decimal_digits(end, exponent < 0 ? -exponent : exponent);
    while (end - suffix < least_digits) *--suffix = '0';
    *--suffix = exponent < 0 ? '-' : '+';
    *--suffix = isupper(spec->conversion) ? toupper(marker) : marker;
    emit_number(sink, spec, prefix, decimal, 1, places, suffix);
}

static void format_general(struct sink *sink, const struct specification *spec, const char *sign,
                           const struct real *value, long precision) {
    struct decimal decimal;
    if (precision == 0) precision = 1;
    expand(&decimal, value, false, precision);
    long shown = spec->flags & ALTERNATE ? precision : decimal.count, point = decimal.point;
    if (point > precision || point < -3)
        emit_scientific(sink, spec, sign, &decimal, shown - 1, 'e');
    else emit_number(sink, spec, sign, &decimal, point, shown > point ? shown - point : 0, "");
}

static void format_hexadecimal(struct sink *sink, const struct specification *spec,
                               const char *sign, const struct real *value) {
    int fraction_bits = spec->length == LONG_DOUBLE ? QUAD_FRACTION_BITS : FRACTION_BITS;
    long stored = fraction_bits / 4, places = spec->precision;
    struct wide significand = value->significand;
    if (places >= 0 && places < stored) {
        /* Just under half a unit, and one more if the last kept digit is odd, rounds to even. */
        int dropped = 4 * (stored - places);
        bool even = !(shift_right(significand, dropped).low & 1);
        significand = wide_add(significand, shift_left(widen(1), dropped - 1));
        significand = wide_subtract(significand, widen(even));
    }
    struct decimal number;
    number.count = stored + 1;
    number.point = is_zero(*value) ? 1 : value->exponent + fraction_bits + 1;
    for (int i = stored; i >= 0; i--, significand = shift_right(significand, 4))
        number.digits[i] = digit_set(spec->conversion)[significand.low & 15];
    if (places < 0)
        for (places = stored; places && number.digits[places] == '0';) places--;

    char prefix[] = {*sign, '0', spec->conversion == 'A' ? 'X' : 'x', '\0'};
    emit_scientific(sink, spec, *sign ? prefix : prefix + 1, &number, places, 'p');
}

void __mcc_format_float(struct sink *sink, const struct specification *spec, va_list *arguments) {
    struct real value = spec->length == LONG_DOUBLE
                            ? unpack(va_arg(*arguments, long double))
                            : decode(widen(to_bits(va_arg(*arguments, double))), DOUBLE);
    const char *sign = sign_prefix(value.negative, spec->flags);
    if (value.kind != FINITE) {
        bool upper = isupper(spec->conversion);
        long trailing = __mcc_open_field(sink, spec->flags & LEFT, spec->width, sign, 3);
        bool infinite = value.kind == INFINITE;
        __mcc_emit(sink, infinite ? (upper ? "INF" : "inf") : (upper ? "NAN" : "nan"), 3);
        __mcc_emit_repeated(sink, ' ', trailing);
        return;
    }
    struct decimal decimal;
    long precision = spec->precision < 0 ? 6 : spec->precision;
    switch (tolower(spec->conversion)) {
    case 'f':
        expand(&decimal, &value, true, precision);
        emit_number(sink, spec, sign, &decimal, decimal.point, precision, "");
        break;
    case 'e':
        expand(&decimal, &value, false, precision + 1);
        emit_scientific(sink, spec, sign, &decimal, precision, 'e');
        break;
    case 'g': format_general(sink, spec, sign, &value, precision); break;
    default: format_hexadecimal(sink, spec, sign, &value); break;
    }
}
