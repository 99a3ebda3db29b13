/* Formats with every flag, width, precision, length and conversion, taken in order or by number. */
#include "cases.h"
#include <math.h>
#include <wchar.h>

static double random_double(void) {
    static const double special[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 0.5, 2.5, 1e-5, 1e15, 5e-324};
    double value;
    uint64_t bits = random_bits();
    memcpy(&value, &bits, sizeof value);
    switch (below(4)) {
    case 0: return special[below(COUNT_OF(special))];
    case 1: return isnan(value) ? 1 : value;
    case 2: return (int)bits / 1024.0;
    default: return (short)bits / 1000.0;
    }
}

/* Appends flags, a width and a precision. `width` and `precision` are how to ask for an argument. */
static void add_style(char *format, const char *flags, const char *width, const char *precision) {
    add_letters(format, flags, below(4));
    if (width) add(format, width);
    else if (one_in(2)) add(format, "%d", between(1, 30));
    if (precision) add(format, precision);
    else if (one_in(2)) add(format, one_in(8) ? "." : ".%d", (int)(state >> 8) & 31);
}

static void try(const char *format, ...) {
    char text[12000];
    size_t size = one_in(6) ? below(12) : sizeof text;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, size, format, arguments);
    va_end(arguments);
    show_text(format);
    printf(" %d", length);
    if (length < 0) printf(" errno %d", errno);
    else if (size) show(text, (size_t)length < size ? length + 1 : size);
}

/* glibc drops digits from `%#g` when rounding carries into a new place, so `g` goes without `#`. */
static const char *flags_for(char conversion) {
    if (strchr("gG", conversion)) return "-+ 0'";
    if (strchr("cCsSpm", conversion)) return "-";
    return strchr("diu", conversion) ? "-+ 0'" : "-+ 0#";
}

static void in_order(void) {
    char format[64] = "<%", conversion = letter_of("diuoxXbBaAeEfFgGcCsSpm");
    int width = between(-20, 20);
    int precision = between(-3, 20);
    bool stars = one_in(4);
    add_style(format, flags_for(conversion), stars ? "*" : NULL, stars ? ".*" : NULL);
#define TRY(value) (stars ? try(format, width, precision, value) : try(format, value))
    if (strchr("diuoxXbB", conversion)) {
        const char *length = ONE_OF("", "", "h", "hh", "l", "ll", "j", "z", "t", "q");
        long value = one_in(8) ? 0 : random_integer();
        add(format, "%s%c>", length, conversion);
        *length && *length != 'h' ? TRY(value) : TRY((int)value);
    } else if (strchr("aAeEfFgG", conversion)) {
        double value = random_double();
        bool is_long = one_in(4);
        add(format, "%s%c>", is_long ? "L" : "", conversion);
        is_long ? TRY((long double)value / 3) : TRY(value);
    } else {
        add(format, "%c>%%%%", conversion);
        const char *text = ONE_OF("", "a", "several words", NULL);
        int character = below(conversion == 'C' ? 140 : 256);
        uintptr_t pointer = one_in(4) ? 0 : random_integer();
        errno = between(-2, 40);
        if (conversion == 's') TRY(text);
        else if (conversion == 'S') TRY(text && *text ? L"wide text" : L"");
        else if (conversion == 'p') TRY((void *)pointer);
        else TRY(character);
    }
}

/* Uses each of eight arguments at least once, in any order. */
static void by_number(void) {
    static const char *const conversions[] = {"d", "Lf", "s", "d", "e", "lx", "Lg", "c"};
    int order[12];
    for (int i = 0; i < COUNT_OF(order); i++) {
        int other = below(i + 1);
        if (other != i) order[i] = order[other];
        order[other] = i < 8 ? i : below(8);
    }
    char format[400] = "";
    for (int i = 0; i < COUNT_OF(order); i++) {
        const char *conversion = conversions[order[i]], *width = one_in(4) ? "*1$" : NULL;
        add(format, "%%%d$", order[i] + 1);
        /* With a negative width and the flag 0, glibc pads a numbered argument with zeros on the right. */
        const char *flags = width ? "-+ " : flags_for(conversion[strlen(conversion) - 1]);
        add_style(format, flags, width, one_in(4) ? ".*4$" : NULL);
        add(format, "%s%s", conversion, ONE_OF("|", "%%", "%%2$L", " L"));
    }
    int width = between(-12, 12);
    int precision = between(-1, 9);
    long integer = random_integer();
    try(format, width, width / 7.0L, "text", precision, integer / 3.0, integer, integer / 9.0L, 'c');
}

static void one_case(void) { one_in(8) ? by_number() : in_order(); }
