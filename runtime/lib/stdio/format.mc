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
    unsigned bits = conversion == 'o' ? 3 : (conversion | 32) == 'b' ? 1 : 4;
    unsigned mask = (1U << bits) - 1;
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
    if (conversion == 'x' || conversion == 'X') return conversion == 'x' ? "0x" : "0X";
    return conversion == 'b' ? "0b" : conversion == 'B' ? "0B" : "";
}

OUT_OF_LINE void format_error(struct sink *sink, const struct specification *spec) {
    char buffer[ERROR_TEXT_SIZE];
    format_string(sink, spec, __mcc_error_text(errno, buffer));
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
    case 'b':
    case 'B': {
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
    case 'c':
    case 'C': {
        wchar_t wide = va_arg(*arguments, int);
        char byte = wide;
        if (spec->length == LONG || spec->conversion == 'C') return format_wide(sink, spec, &wide, 1);
        format_text(sink, spec, &byte, 1);
        return true;
    }
    case 's':
    case 'S':
        if (spec->length == LONG || spec->conversion == 'S')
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
    case 'm':
        /* With `#` it asks for the error's name, which the library does not have. */
        if (spec->flags & ALTERNATE) break;
        format_error(sink, spec);
        return true;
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

/* The arguments of one call. A format takes them in order, or else names each by its number: `%2$s`. */
struct arguments {
    va_list next, first;
    const char *format;
};

/* Whether `format` gives argument `number` to a conversion such as `%Lf`. */
static bool is_long_double(const char *format, long number) {
    while (*format) {
        if (*format++ != '%') continue;
        long found;
        format = read_count(format, &found);
        while (*format && *format != '%' && *format < 'A') format++;
        enum length length;
        format = read_length(format, &length);
        if (found == number && length == LONG_DOUBLE) return is_float_conversion(*format);
        if (*format == '%') format++;
    }
    return false;
}

/* If `at` starts with `N$`, makes argument N the next. Returns the address of what follows. */
OUT_OF_LINE const char *select_argument(const char *at, struct arguments *arguments) {
    long number;
    const char *end = read_count(at, &number);
    if (*end != '$' || number < 1 || number > LAST_NUMBERED_ARGUMENT) return at;
    va_copy(arguments->next, arguments->first);
    /* Every type but long double is passed in one word, so nothing else need be known to skip it. */
    for (long skipped = 1; skipped < number; skipped++) {
        if (is_long_double(arguments->format, skipped)) (void)va_arg(arguments->next, long double);
        else (void)va_arg(arguments->next, long);
    }
    return end + 1;
}

INLINE const char *read_count_or_star(const char *at, long *count, struct arguments *arguments) {
    if (*at != '*') return read_count(at, count);
    at++;
    if (isdigit(*at)) at = select_argument(at, arguments);
    *count = va_arg(arguments->next, int);
    return at;
}

/* Reads what follows a `%`, and returns the address of the conversion character. */
static const char *read_specification(const char *start, struct specification *spec,
                                      struct arguments *arguments) {
    const char *at = start;
    bool is_numbered = false;
    for (;; at++) {
        at = read_count_or_star(read_flags(at, &spec->flags), &spec->width, arguments);
        if (*at != '$' || is_numbered) break;
        /* What seemed to be the width was the argument's number. The flags are still to come. */
        is_numbered = true;
    }
    if (spec->width < 0) {
        spec->flags |= LEFT;
        spec->width = -spec->width;
    }
    spec->precision = -1;
    if (*at == '.') at = read_count_or_star(at + 1, &spec->precision, arguments);
    at = read_length(at, &spec->length);
    spec->conversion = *at;
    /* An impossible number makes the conversion an invalid one. */
    if (is_numbered && select_argument(start, arguments) == start) spec->conversion = '$';
    return at;
}

static int format_all(struct sink *sink, const char *at, struct arguments *arguments) {
    for (;; at++) {
        const char *literal = at;
        while (*at && *at != '%') at++;
        if (at != literal) __mcc_emit(sink, literal, at - literal);
        if (sink->total > INT32_MAX) break;
        if (!*at) return sink->total;

        struct specification spec;
        at = read_specification(at + 1, &spec, arguments);
        if (spec.width > INT32_MAX || spec.precision > INT32_MAX) break;
        if (!convert(sink, &spec, &arguments->next)) return -1;
    }
    errno = EOVERFLOW;
    return -1;
}

int __mcc_format(struct sink *sink, const char *format, va_list list) {
    struct arguments arguments;
    arguments.format = format;
    va_copy(arguments.first, list);
    va_copy(arguments.next, list);
    int length = format_all(sink, format, &arguments);
    va_end(arguments.next);
    va_end(arguments.first);
    return length;
}
