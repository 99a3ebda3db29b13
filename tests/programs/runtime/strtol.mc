/* The strtol family: prefixes, bases, and the edges of the range. */
#include "support.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

int main(void) {
    static const char *const texts[] = {"",
                                        " -",
                                        "0",
                                        "  +17x",
                                        "-17",
                                        "017",
                                        "08",
                                        "0x",
                                        "0xg",
                                        "-0X1f",
                                        "zZ",
                                        "101",
                                        "9223372036854775807",
                                        "9223372036854775808",
                                        "-9223372036854775808",
                                        "-9223372036854775809",
                                        "18446744073709551615",
                                        "18446744073709551616",
                                        "-18446744073709551616",
                                        "ffffffffffffffff"};
    static const int bases[] = {0, 2, 10, 16, 36};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        for (size_t j = 0; j < COUNT_OF(bases); j++) {
            char *end;
            errno = 0;
            long value = strtol(texts[i], &end, bases[j]);
            printf("\"%s\" in %d: %ld %d, %td read;", texts[i], bases[j], value, errno == ERANGE,
                   end - texts[i]);
            errno = 0;
            unsigned long natural = strtoul(texts[i], NULL, bases[j]);
            printf(" %lu %d\n", natural, errno == ERANGE);
            CHECK(strtoll(texts[i], NULL, bases[j]) == value &&
                  strtoimax(texts[i], NULL, bases[j]) == value);
            CHECK(strtoull(texts[i], NULL, bases[j]) == natural &&
                  strtoumax(texts[i], NULL, bases[j]) == natural);
        }
    CHECK(strtol("1", NULL, 37) == 0 && errno == EINVAL);
    printf("%d %ld %lld\n", atoi(" -12a"), atol("5000000000"), atoll("010"));
    printf("%d %ld %lld %jd\n", abs(-3), labs(-4), llabs(5), imaxabs(-6));
    printf("%d %d %ld %lld %jd\n", div(-7, 2).quot, div(-7, 2).rem, ldiv(7, -2).quot,
           lldiv(7, -2).rem, imaxdiv(9, 4).quot);
}
