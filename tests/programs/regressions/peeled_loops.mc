/* Loops that test for their first and last trips, with no, one, two and many trips, and at the limits of their types. */
#include <limits.h>
#include <stddef.h>
#include <stdio.h>

static unsigned long sum;
static volatile int zero;

#define LOOP(name, type, header, is_first, is_last) \
    __attribute__((noinline)) static type name(type start, type bound) { \
        unsigned long total = sum; \
        type i; \
        header { \
            total = total * 31 + ((is_first) ? 1 : (unsigned long)i); \
            if (is_last) total ^= total >> 7; \
        } \
        sum = total; \
        return i; \
    }

LOOP(up, int, for (i = start; i < bound; i++), i == start, i == bound - 1)
LOOP(up_to, int, for (i = start; i <= bound; i++), !(i > start), i >= bound)
LOOP(down, int, for (i = start; i > bound; i--), i >= start, i - 1 <= bound)
LOOP(by_three, long, for (i = start; i < bound; i += 3), i <= start, i + 3 >= bound)
LOOP(sizes, size_t, for (i = start; i < bound; i++), i == start, !(i + 1 < bound))
LOOP(round_the_end, unsigned, for (i = start; i != bound; i++), i <= start, i == bound - 1)
LOOP(at_least_once, unsigned, for (i = start - 1; i == start - 1 || i < bound; i++), i == start, i >= bound - 1)

int main(void) {
    for (int trips = zero; trips < 12; trips += 1 + trips / 3) {
        long ends = up(0, trips) + (long)up(INT_MAX - trips, INT_MAX) + up(INT_MIN, INT_MIN + trips);
        ends += (long)up_to(1, trips) + up_to(INT_MIN + 1, INT_MIN + trips);
        ends += (long)down(trips, 0) + down(INT_MAX, INT_MAX - trips) + down(INT_MIN + trips, INT_MIN);
        ends += by_three(-4, trips - 4) + sizes(0, trips) + sizes(-1 - trips, -1);
        ends += round_the_end(-2, trips - 2) + (long)at_least_once(0, trips) + at_least_once(5, trips);
        printf("%d %ld %lx\n", trips, ends, sum);
    }
}
