// Bracketed attributes, digit separators, `mode`, casts to unions, and what folds as in gcc.
#include <endian.h>
#include <limits.h>
#include <memory.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

typedef int word __attribute__((mode(__word__)));
typedef unsigned __attribute__((__mode__(QI))) tiny;
typedef float wide __attribute__((mode(DF)));
struct [[gnu::packed]] tight { char c; int i; };
struct path { char closed; struct { short tag; double x[3]; } steps[4]; };
union either { int whole; double real; };

static const size_t prefix = strlen("--level=");

[[nodiscard, deprecated("no")]] [[maybe_unused]] static int unused(void) { return 0; }
[[gnu::noinline]] static double real_of(union either it, [[maybe_unused]] int spare) { return it.real; }

int main(void) {
    int days [[maybe_unused]] = 0, half __attribute__((mode(HI))) = -1;
    switch (days) {
    case 0: days += 28; [[fallthrough]];
    case 1: days += 31;
    }
    printf("%d %zu %ld %x %g\n", days, sizeof(struct tight), 1'000'000L, 0xff'ff, 1'0.2'5e-0'1);
    [[maybe_unused]] spare: printf("%d\n", 1'0'0);
    printf("%zu %d %zu %zu %d\n", sizeof(word), (tiny)-1, sizeof(wide), sizeof half, half);
    int step = 1, list [[maybe_unused]] [2];
    size_t offset = offsetof(struct path, steps[step++].x[days - 57]);
    printf("%zu %d %zu %g\n", offset, step, prefix, real_of((union either)2.5, 0));
    int8_t small = -1;
    u_int32_t mixed = htobe32(0x01020304);
    printf("%d %x %d %d %d\n", small, mixed, PATH_MAX, MAX(NAME_MAX, 3), roundup(9, 4));
}
