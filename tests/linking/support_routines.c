/* For gcc: operations that it leaves to a library, on operands of every length. */
int printf(const char *, ...);

typedef unsigned __int128 unsigned128;
typedef __int128 signed128;

unsigned128 __multi3(unsigned128, unsigned128);

static unsigned128 operand(void) {
    static unsigned128 state = 1;
    state = state * 0x2545f4914f6cdd1d + 12345;
    unsigned128 bits = state ^ state >> 61, value = bits >> (state >> 121) | 1;
    return state >> 120 & 1 ? -value : value << (state >> 117 & 7);
}

static void show(unsigned128 value) { printf(" %lx:%lx", (long)(value >> 64), (long)value); }

int main(void) {
    for (int i = 0; i < 400; i++) {
        unsigned128 a = operand(), b = operand() | 1;
        unsigned long word = (unsigned long)(a >> 64 | a | 1) << i % 64;
        unsigned half = (unsigned)(a | 1) << i % 32;
        printf("%d %d %d %d %d %d %lx", __builtin_popcountl(word), __builtin_clzl(word), __builtin_ctzl(word),
               __builtin_ffsl(word), __builtin_parityl(word), __builtin_clrsbl(word), __builtin_bswap64(word));
        printf(" %d %d %d %d %d %d %x", __builtin_popcount(half), __builtin_clz(half), __builtin_ctz(half),
               __builtin_ffs(half), __builtin_parity(half), __builtin_clrsb(half), __builtin_bswap32(half));

        show(a / b), show(a % b), show((signed128)a / (signed128)b), show((signed128)a % (signed128)b);
        show(a << i % 128), show(a >> i % 128), show((signed128)a >> i % 128), show(__multi3(a, b));

        printf(" %a %a %La", (float)a, (double)a, (long double)a);
        printf(" %a %a %La", (float)(signed128)a, (double)(signed128)a, (long double)(signed128)a);
        long double third = (long double)(signed128)a / 3, size = third < 0 ? -third : third;
        show((signed128)third), show((signed128)(double)third), show((signed128)(float)third);
        show((unsigned128)size), show((unsigned128)(double)size), show((unsigned128)(float)size);
        printf("\n");
    }
}
