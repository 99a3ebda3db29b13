// Long lists of numbers take a short cut through the parser and the checker.
#include <stdio.h>

#define TEN 1, 2, 3, 4, 5, 6, 7, 8, 9, 200
#define FORTY TEN, TEN, TEN, TEN

static const unsigned char bytes[] = {FORTY,};
static short padded[50] = {FORTY};
static long wide[] = {FORTY, 0x7fffffffffffffff, 010, 5u};
static signed char mixed[] = {-1, 2, -3, 4, -5, 6, -128};
static _Bool flags[] = {FORTY, 0};
static float reals[] = {FORTY, 2.5};
static int flat[2][20] = {FORTY};
static struct { char tag; unsigned short rows[2][45]; } nested = {7, {{FORTY, 9, 9}, {FORTY}}, .rows[0] = {FORTY}};

#define SHOW(name, count) \
    do { \
        unsigned long sum = 0; \
        for (unsigned i = 0; i < (count); i++) sum = sum * 31 + (unsigned long)(name)[i]; \
        printf("%s %zu %lu\n", #name, sizeof(name), sum); \
    } while (0)

int main(void) {
    int local[] = {FORTY, -4};
    SHOW(bytes, 40);
    SHOW(padded, 50);
    SHOW(wide, 43);
    SHOW(mixed, 7);
    SHOW(flags, 41);
    SHOW(reals, 41);
    SHOW(flat[1], 20);
    SHOW(nested.rows[0], 45);
    SHOW(nested.rows[1], 45);
    SHOW(local, 41);
    return 0;
}
