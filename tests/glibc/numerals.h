/* Text that is a number, or nearly one. */

static void add_integer_text(char *text) {
    add(text, ONE_OF("", "", "-", "+"));
    long value = random_integer();
    if (one_in(4)) {
        add(text, ONE_OF("", "0", "0x", "0X", "00"));
        add_letters(text, "0011234567899afAFzZ", below(24));
    } else {
        add(text, ONE_OF("%lu", "%lu", "%#lx", "%#lo", "%lX"), value);
    }
}

static void add_float_text(char *text) {
    add(text, ONE_OF("", "", "-", "+"));
    if (one_in(8)) {
        add(text, ONE_OF("inf", "INFINITY", "nan", "NaN", "1.7976931348623159e308", "2.4703282292062328e-324",
                         "2.2250738585072011e-308", "3.4028235677973366e38", "1.17549435e-38", "0x1p-1074",
                         "0x1.ffffffffffffffffffffffffffff8p-16383", "0x.ffffffffffffffffffffffffffffcp-16382"));
        return;
    }
    bool is_hexadecimal = one_in(4);
    const char *digits = is_hexadecimal ? "0000189afF" : ONE_OF("0123456789", "09", "05");
    add(text, is_hexadecimal ? "0x" : "");
    int longest = one_in(4) ? 40 : 6;
    add_letters(text, digits, between(1, longest));
    if (one_in(2)) {
        add(text, ".");
        add_letters(text, digits, below(longest));
    }
    if (one_in(2)) {
        static const int reaches[] = {5, 50, 330, 1100, 5000};
        int reach = reaches[below(COUNT_OF(reaches))];
        add_letters(text, is_hexadecimal ? "pP" : "eE", 1);
        add(text, "%+d", between(-reach, reach));
    }
}
