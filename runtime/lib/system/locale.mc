/* The "C" locale, which is the only one. */
#include "../internal.h"
#include <limits.h>
#include <locale.h>
#include <string.h>

PUBLIC char *setlocale(int category, const char *name) {
    bool known = !name || !*name || strcmp(name, "C") == 0 || strcmp(name, "POSIX") == 0;
    return known && category >= 0 && category <= LC_ALL ? "C" : NULL;
}

PUBLIC struct lconv *localeconv(void) {
    enum { UNSET = CHAR_MAX };
    static struct lconv conventions = {
        ".",   "",    "",    "",    "",    "",    "",    "",    "",    "",    UNSET, UNSET,
        UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET,
    };
    return &conventions;
}
