/* printf's integer, text and pointer conversions, with every combination of flags. */
#include "support.h"
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stddef.h>

static void sweep(char conversion) {
    static const long values[] = {0,       1,        -1,       42,       -777,
                                  INT_MAX, UINT_MAX, 1L << 32, LONG_MAX, LONG_MIN};
    uint64_t hash = 0;
    for (int flags = 0; flags < 32; flags++) {
        char format[16] = "%", text[64], *at = format + 1;
        for (int i = 0; i < 5; i++)
            if (flags >> i & 1) *at++ = "-+ #0"[i];
        sprintf(at, "*.*l%c", conversion);
        for (size_t i = 0; i < COUNT_OF(values); i++)
            for (int width = -12; width <= 24; width += 12)
                for (int precision = -1; precision <= 7; precision += 1 + 3 * (precision > 0))
                    hash = digest(hash, text, sprintf(text, format, width, precision, values[i]));
    }
    printf("%%%c %016" PRIx64 "\n", conversion, hash);
}

int main(void) {
    for (const char *at = "diuoxX"; *at; at++) sweep(*at);
    printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%.0d] [%#o] [%#x] [%#.0o]\n", 1, 2, -3, 4, 5, 6,
           0, 8, 255, 0);
    printf("%hhd %hhu %hd %hu %d %u\n", 200, -1, 40000, -1, INT_MIN, UINT_MAX);
    printf("%lld %llu %jd %zu %td\n", LLONG_MIN, ULLONG_MAX, INTMAX_MAX, SIZE_MAX, (ptrdiff_t)-1);
    printf("[%c] [%3c] [%-3c] [%s] [%8s] [%-8s] [%.2s] [%.0s] [%%]\n", 'a', 'b', 'c', "text",
           "text", "text", "text", "text");
    printf("[%.3s] [%lc] [%6ls] [%.2ls]\n", (char[3]){'a', 'b', 'c'}, L'w', L"wide", L"wide");
    printf("[%p] [%10p] [%-8p]\n", (void *)0x1234, (void *)0xabc, NULL);

    int count;
    signed char small;
    printf("abc%nde%hhn\n", &count, &small);
    printf("%d %d\n", count, small);

    char buffer[8] = "#######";
    for (size_t size = 0; size <= 7; size++) {
        int length = snprintf(buffer, size, "%d-%s", 12, "ab");
        printf("%d [%s]\n", length, buffer);
    }
    printf("%d\n", snprintf(NULL, 0, "%100000d", 1));
    printf("%d\n", printf("%600s|%-600d|\n", "longer than one buffer", 5));
    CHECK(sprintf(buffer, "a%cb", 0) == 3 && memcmp(buffer, "a\0b", 4) == 0);
    CHECK(snprintf(NULL, 0, "%99999999999d", 1) == -1 && errno == EOVERFLOW);
}
