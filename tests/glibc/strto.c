/* The functions that read a number from a string: the value, where it ended, and errno. */
#include "cases.h"
#include "numerals.h"

static void one_case(void) {
    char text[200] = "", *end = text;
    int kind = below(6);
    add_letters(text, " \t\n\v", one_in(4) ? 2 : 0);
    kind < 3 ? add_integer_text(text) : add_float_text(text);
    if (one_in(4)) text[below(strlen(text) + 1)] = '\0';
    add_letters(text, "xXeEp.+-_ ,1", below(3));
    show_text(text);

    static const int bases[] = {0, 0, 10, 10, 16, 8, 2, 36, 7, 1, 37, -1};
    int base = bases[below(COUNT_OF(bases))];
    errno = 0;
    switch (kind) {
    case 0: printf(" strtol %d %ld", base, strtol(text, &end, base)); break;
    case 1: printf(" strtoull %d %llu", base, strtoull(text, &end, base)); break;
    case 2: printf(" atol %ld", atol(text)); break;
    case 3: printf(" strtof %a", strtof(text, &end)); break;
    case 4: printf(" strtod %a", strtod(text, &end)); break;
    case 5: printf(" strtold %La", strtold(text, &end)); break;
    }
    printf(" errno %d", errno);
    printf(" end %td", end - text);
}
