// A mask of the low n bits shifts by the whole width of the type when n is 32.
#include <stdio.h>

static unsigned low_bits(int n) {
#ifdef FIXED
    return n == 32 ? ~0u : (1u << n) - 1;
#else
    return (1u << n) - 1; // fault: shift
#endif
}

int main(void) {
    for (int n = 8; n <= 32; n += 8)
        printf("%2d bits: %08x\n", n, low_bits(n));
    return 0;
}
