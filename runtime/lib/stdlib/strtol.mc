/* Reading integers. All the types involved have 64 bits, so one routine serves them. */
#include "number.h"
#include <inttypes.h>
#include <stdlib.h>

static uint64_t parse(const char *text, char **end, unsigned base, bool is_signed) {
    if (end) *end = (char *)text;
    if (base == 1 || base > 36) {
        errno = EINVAL;
        return 0;
    }
    struct integer integer = {0};
    const char *at = read_sign(skip_space(text), &integer.negative);
    if ((base == 0 || base == 16) && has_hex_prefix(at) && isxdigit(at[2])) {
        base = 16;
        at += 2;
    } else if (base == 0) {
        base = *at == '0' ? 8 : 10;
    }
    const char *first = at;
    for (unsigned digit; (digit = digit_value(*at)) < base; at++)
        append_digit(&integer, base, digit);
    if (end && at != first) *end = (char *)at;
    return integer_value(&integer, is_signed);
}

PUBLIC long strtol(const char *text, char **end, int base) { return parse(text, end, base, true); }
PUBLIC long long strtoll(const char *text, char **end, int base) {
    return parse(text, end, base, true);
}
PUBLIC intmax_t strtoimax(const char *text, char **end, int base) {
    return parse(text, end, base, true);
}
PUBLIC unsigned long strtoul(const char *text, char **end, int base) {
    return parse(text, end, base, false);
}
PUBLIC unsigned long long strtoull(const char *text, char **end, int base) {
    return parse(text, end, base, false);
}
PUBLIC uintmax_t strtoumax(const char *text, char **end, int base) {
    return parse(text, end, base, false);
}

PUBLIC int atoi(const char *text) { return parse(text, NULL, 10, true); }
PUBLIC long atol(const char *text) { return parse(text, NULL, 10, true); }
PUBLIC long long atoll(const char *text) { return parse(text, NULL, 10, true); }
