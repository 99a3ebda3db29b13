/* Character classes as macros and as functions, wide strings, and the "C" locale. */
#include "support.h"
#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

#define SHOW_CLASS(test) \
    do { \
        printf(#test ":"); \
        for (int c = EOF, copy = EOF; c < 256; c++) { \
            CHECK(!test(copy++) == !(test)(c)); \
            if (test(c) && !test(c - 1)) printf(" %d", c); \
            if (test(c) && !test(c + 1)) printf("-%d", c); \
        } \
        putchar('\n'); \
    } while (0)

int main(void) {
    SHOW_CLASS(isalnum);
    SHOW_CLASS(isalpha);
    SHOW_CLASS(isblank);
    SHOW_CLASS(iscntrl);
    SHOW_CLASS(isdigit);
    SHOW_CLASS(isgraph);
    SHOW_CLASS(islower);
    SHOW_CLASS(isprint);
    SHOW_CLASS(ispunct);
    SHOW_CLASS(isspace);
    SHOW_CLASS(isupper);
    SHOW_CLASS(isxdigit);
    for (int c = EOF; c < 256; c++) {
        CHECK((tolower)(c) == (c >= 'A' && c <= 'Z' ? c + 32 : c) && tolower(c) == (tolower)(c));
        CHECK((toupper)(c) == (c >= 'a' && c <= 'z' ? c - 32 : c) && toupper(c) == (toupper)(c));
    }

    wchar_t wide[16];
    char narrow[16];
    CHECK(mbstowcs(wide, "abc", 16) == 3 && wcscmp(wide, L"abc") == 0 && mblen("x", 1) == 1);
    wmemset(wcschr(wcscat(wide, L"def"), L'c'), L'-', 2);
    wmemmove(wide + 1, wide, 2);
    CHECK(wcstombs(narrow, wide, 16) == 6 && wcsncmp(wide, L"aaz", 2) == 0 &&
          wmemcmp(wide, L"ab", 2) < 0);
    CHECK(wctomb(narrow, 0x20ac) == -1 && btowc(EOF) == WEOF && wctob(L'a') == 'a');
    printf("%s %zu\n", narrow, wcslen(wide));
    printf("%s %s %d\n", setlocale(LC_ALL, NULL), localeconv()->decimal_point,
           !setlocale(LC_ALL, "no such"));
}
