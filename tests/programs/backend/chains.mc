// Unsigned indices that a loop reads from narrow tables, starting from values with the top bit set.
#include <stdio.h>

static unsigned short next[64];

__attribute__((noinline)) unsigned long follow(unsigned at, unsigned mask, int steps) {
    unsigned long sum = 0;
    do {
        sum = sum * 3 + at + (unsigned long)(at & (mask << 26)) + ((int)at < 0) + (long)(int)at;
        at = next[at & mask];
    } while (at != 7 && --steps);
    return sum + at;
}

int main(void) {
    for (unsigned i = 0; i < 64; i++) next[i] = i * 40503 + 65000;
    for (unsigned start = 0x7ffffffe; start < 0x80000003; start++)
        printf("%lx %lx\n", follow(start, 63, 9), 0x123456789abUL % (4U << start % 29));
    return 0;
}
