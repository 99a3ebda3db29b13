/* Parsing a printf format, and the conversions of integers and text. */
#include "format.h"
#include <string.h>

/* Claims as much as it can of `wanted` bytes, which start at sink->next before the caller moves it. */
static size_t claim(struct sink *sink, size_t wanted) {
    if (sink->room == 0 && sink->drain) sink->drain(sink);
    size_t count = smaller(wanted, sink->room);
    sink->room -= count;
    return count;
}

void __mcc_emit(struct sink *sink, const char *text, size_t length) {
    sink->total += length;
    for (size_t count; length && (count = claim(sink, length)); length -= count, text += count) {
        memcpy(sink->next, text, count);
        sink->next += count;
    }
}

void __mcc_emit_repeated(struct sink *sink, char byte, long length) {
    if (length <= 0) return;
    sink->total += length;
    for (size_t count; length && (count = claim(sink, length)); length -= count) {
        memset(sink->next, byte, count);
        sink->next += count;
    }
}

long __mcc_open_field(struct sink *sink, unsigned flags, long width, const char *prefix,
                      long length) {
    long prefix_length = 0;
    while (prefix[prefix_length]) prefix_length++;
    long padding = width - prefix_length - length;
    if (padding > 0 && !(flags & (LEFT | ZERO))) __mcc_emit_repeated(sink, ' ', padding);
    if (prefix_length) __mcc_emit(sink, prefix, prefix_length);
    if (flags & LEFT) return padding;
    if (flags & ZERO) __mcc_emit_repeated(sink, '0', padding);
    return 0;
}

static void format_text(struct sink *sink, const struct specification *spec, const char *text,
                        size_t length) {
    long trailing = __mcc_open_field(sink, spec->flags & LEFT, spec->width, "", length);
    __mcc_emit(sink, text, length);
    __mcc_emit_repeated(sink, ' ', trailing);
}

static void format_string(struct sink *sink, const struct specification *spec, const char *text) {
    if (!text) text = (size_t)spec->precision < 6 ? "" : "(null)";
    /* With a precision the text need not be terminated. */
    const char *end = memchr(text, '\0', spec->precision);
    format_text(sink, spec, text, end ? end - text : spec->precision);
}

static bool format_wide(struct sink *sink, const struct specification *spec, const wchar_t *text,
                        size_t length) {
    long trailing = __mcc_open_field(sink, spec->flags & LEFT, spec->width, "", length);
    for (size_t i = 0; i < length; i++) {
        if ((unsigned)text[i] > 127) {
            errno = EILSEQ;
            return false;
        }
        __mcc_emit_repeated(sink, text[i], 1);
    }
    __mcc_emit_repeated(sink, ' ', trailing);
    return true;
}

static bool format_wide_string(struct sink *sink, const struct specification *spec,
                               const wchar_t *text) {
    if (!text) text = L"(null)";
    size_t length = 0;
    while (length < (size_t)spec->precision && text[length]) length++;
    return format_wide(sink, spec, text, length);
}

static char *integer_digits(char *end, uint64_t value, char conversion) {
    if (conversion == 'd' || conversion == 'i' || conversion == 'u')
        return decimal_digits(end, value);
    unsigned bits = conversion == 'o' ? 3 : conversion == 'b' ? 1 : 4, mask = (1U << bits) - 1;
    for (const char *set = digit_set(conversion); value; value >>= bits) *--end = set[value & mask];
    return end;
}

static void format_integer(struct sink *sink, const struct specification *spec, const char *prefix,
                           uint64_t value) {
    char buffer[64], *end = buffer + sizeof buffer;
    char *digits = integer_digits(end, value, spec->conversion);
    long length = end - digits, zeros = (spec->precision < 0 ? 1 : spec->precision) - length;
    if (zeros <= 0) zeros = spec->conversion == 'o' && spec->flags & ALTERNATE;
    unsigned flags = spec->precision < 0 ? spec->flags : spec->flags & ~ZERO;
    long trailing = __mcc_open_field(sink, flags, spec->width, prefix, zeros + length);
    if (zeros) __mcc_emit_repeated(sink, '0', zeros);
    __mcc_emit(sink, digits, length);
    if (trailing > 0) __mcc_emit_repeated(sink, ' ', trailing);
}

static int64_t signed_argument(va_list *arguments, enum length length) {
    if (length >= LONG) return va_arg(*arguments, long);
    int value = va_arg(*arguments, int);
    return length == PLAIN ? value : length == SHORT ? (short)value : (signed char)value;
}

static uint64_t unsigned_argument(va_list *arguments, enum length length) {
    if (length >= LONG) return va_arg(*arguments, unsigned long);
    unsigned value = va_arg(*arguments, unsigned);
    return length == PLAIN ? value : length == SHORT ? (unsigned short)value : (unsigned char)value;
}

static const char *base_prefix(char conversion) {
    return conversion == 'x' ? "0x" : conversion == 'X' ? "0X" : conversion == 'b' ? "0b" : "";
}

/* Formats one argument. Returns false, with errno set, if it cannot. */
static bool convert(struct sink *sink, const struct specification *spec, va_list *arguments) {
    switch (spec->conversion) {
    case 'd':
    case 'i': {
        int64_t value = signed_argument(arguments, spec->length);
        format_integer(sink, spec, sign_prefix(value < 0, spec->flags),
                       value < 0 ? -(uint64_t)value : (uint64_t)value);
        return true;
    }
    case 'u':
    case 'o':
    case 'x':
    case 'X':
    case 'b': {
        uint64_t value = unsigned_argument(arguments, spec->length);
        format_integer(sink, spec,
                       value && spec->flags & ALTERNATE ? base_prefix(spec->conversion) : "",
                       value);
        return true;
    }
    case 'p': {
        void *pointer = va_arg(*arguments, void *);
        if (pointer) format_integer(sink, spec, "0x", (uintptr_t)pointer);
        else format_text(sink, spec, "(nil)", 5);
        return true;
    }
    case 'c': {
        wchar_t wide = va_arg(*arguments, int);
        char byte = wide;
        if (spec->length == LONG) return format_wide(sink, spec, &wide, 1);
        format_text(sink, spec, &byte, 1);
        return true;
    }
    case 's':
        if (spec->length == LONG)
            return format_wide_string(sink, spec, va_arg(*arguments, wchar_t *));
        format_string(sink, spec, va_arg(*arguments, char *));
        return true;
    case 'a':
    case 'e':
    case 'f':
    case 'g':
    case 'A':
    case 'E':
    case 'F':
    case 'G':
        __mcc_format_float(sink, spec, arguments);
        return true;
    case 'n': store_integer(va_arg(*arguments, void *), spec->length, sink->total); return true;
    case '%': __mcc_emit(sink, "%", 1); return true;
    }
    errno = EINVAL;
    return false;
}

static const char *read_flags(const char *at, unsigned *flags) {
    for (*flags = 0; *at <= '0'; at++) {
        switch (*at) {
        case '-': *flags |= LEFT; break;
        case '+': *flags |= PLUS; break;
        case ' ': *flags |= SPACE; break;
        case '#': *flags |= ALTERNATE; break;
        case '0': *flags |= ZERO; break;
        case '\'': break; /* The "C" locale does not group digits. */
        default: return at;
        }
    }
    return at;
}

INLINE const char *read_count_or_star(const char *at, long *count, va_list *arguments) {
    if (*at != '*') return read_count(at, count);
    *count = va_arg(*arguments, int);
    return at + 1;
}

/* Reads what follows a `%`, and returns the address of the conversion character. */
static const char *read_specification(const char *at, struct specification *spec,
                                      va_list *arguments) {
    at = read_count_or_star(read_flags(at, &spec->flags), &spec->width, arguments);
    if (spec->width < 0) {
        spec->flags |= LEFT;
        spec->width = -spec->width;
    }
    spec->precision = -1;
    if (*at == '.') at = read_count_or_star(at + 1, &spec->precision, arguments);
    at = read_length(at, &spec->length);
    spec->conversion = *at;
    return at;
}

static int format_all(struct sink *sink, const char *at, va_list *arguments) {
    for (;; at++) {
        const char *literal = at;
        while (*at && *at != '%') at++;
        if (at != literal) __mcc_emit(sink, literal, at - literal);
        if (sink->total > INT32_MAX) break;
        if (!*at) return sink->total;

        struct specification spec;
        at = read_specification(at + 1, &spec, arguments);
        if (spec.width > INT32_MAX || spec.precision > INT32_MAX) break;
        if (!convert(sink, &spec, arguments)) return -1;
    }
    errno = EOVERFLOW;
    return -1;
}

int __mcc_format(struct sink *sink, const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    int length = format_all(sink, format, &copy);
    va_end(copy);
    return length;
}
