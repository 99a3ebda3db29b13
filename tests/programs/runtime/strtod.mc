/* strtod and strtof: syntax, ties, the ends of the range, and round trips. */
#include "support.h"
#include <errno.h>
#include <stdlib.h>

static void show(const char *text) {
    char *end;
    errno = 0;
    double wide = strtod(text, &end);
    int wide_error = errno == ERANGE;
    errno = 0;
    float narrow = strtof(text, NULL);
    printf("%-30.30s %a %d %a %d, %td read\n", text, wide, wide_error, narrow, errno == ERANGE,
           end - text);
}

int main(void) {
    static const char *const texts[] = {"",
                                        "-",
                                        ".",
                                        "-.e1",
                                        "0",
                                        "-0",
                                        " +1.5x",
                                        "1.",
                                        ".5",
                                        "1e",
                                        "1e+",
                                        "1E-2",
                                        "1.2.3",
                                        "0.1",
                                        "1e22",
                                        "1e23",
                                        "000.00012e4",
                                        "9007199254740993",
                                        "9007199254740995",
                                        "9007199254740993.0000000001",
                                        "16777217",
                                        "16777217.000000000001",
                                        "1.7976931348623157e308",
                                        "1.7976931348623159e308",
                                        "3.4028235e38",
                                        "3.4028236e38",
                                        "2.2250738585072011e-308",
                                        "4.9e-324",
                                        "2.4703282292062327e-324",
                                        "2.4703282292062328e-324",
                                        "1.4e-45",
                                        "7e-46",
                                        "1e99999999999999999999",
                                        "1e-99999999999999999999",
                                        "0e999999",
                                        "0x",
                                        "0x.p1",
                                        "0x1p",
                                        "0X1.8P1",
                                        "0x.01",
                                        "0x1p-1074",
                                        "0x1p-1075",
                                        "0x1.8p-1075",
                                        "0x1.00000000000008p0",
                                        "0x1.000000000000080000001p0",
                                        "0x1.fffffffffffff8p1023",
                                        "inf",
                                        "-INFINITY",
                                        "infinit",
                                        "nan",
                                        "nan()",
                                        "nan(",
                                        "in"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) show(texts[i]);

    /* A tie that only a very late digit breaks, and long numbers at both ends of the range. */
    static char text[3000];
    show((sprintf(text, "9007199254740993.%02000d", 0), text));
    show((sprintf(text, "9007199254740993.%02000d", 1), text));
    show((sprintf(text, "0.%02000de2000", 7), text));
    for (int exponent = -1330; exponent < -680; exponent += 107) {
        memset(text, '9', 1000);
        sprintf(text + 1000, "e%d", exponent);
        show(text);
    }

    uint64_t hash = 0;
    for (int i = 0; i < 400; i++) {
        double value = random_double();
        sprintf(text, i % 4 ? "%.17g" : "%a", value);
        CHECK(atof(text) == value);
        unsigned long digits = next_random() >> i % 60;
        sprintf(text, "%lue%d", digits, (int)(next_random() % 90) - 55);
        double results[] = {strtod(text, NULL), strtof(text, NULL)};
        hash = digest(hash, results, sizeof results);
    }
    printf("%016lx\n", hash);
}
