// Unrolling or tail duplication must not give two jumps one table.
#include <stdio.h>

__attribute__((noinline)) long walk(const unsigned char *code, unsigned count, long x) {
    unsigned i = 0;
    do {
        switch (code[i]) {
        case 0: x += 3; break;
        case 1: x ^= 5; break;
        case 2: x <<= 1; break;
        case 3: x -= 7; break;
        case 4: x |= 9; break;
        case 5: x >>= 1; break;
        }
    } while (++i < count);
    return x;
}

int main(void) {
    unsigned char code[40];
    for (int i = 0; i < 40; i++) code[i] = i * 5 % 7;
    printf("%ld\n", walk(code, 40, 1));
    return 0;
}
