// Arithmetic with a constant operand must agree with the same operation on a value hidden from the compiler.
#include <limits.h>
#include <stdio.h>

static const unsigned long edges[] = {0, 1, 2, 6, 7, 9, 10, 99, 100, 2047, 2048, 65535, INT_MAX, 1ul << 31,
                                      UINT_MAX, 1ul << 32, 0x123456789abcdef1, LONG_MAX, 1ul << 63};
static unsigned long samples[96];
static int checks, faults;

static void agree(int line, unsigned long x, unsigned long folded, unsigned long hidden) {
    checks++;
    if (folded != hidden && faults++ < 10)
        printf("line %d: %#lx gives %#lx, not %#lx\n", line, x, folded, hidden);
}

// EXPRESSION is in terms of x and k.
#define CHECK(type, constant, EXPRESSION)                                   \
    for (int i = 0; i < 96; i++) {                                          \
        volatile type hidden = (type)(constant);                            \
        type x = (type)samples[i], k = (type)(constant);                    \
        unsigned long folded = (EXPRESSION);                                \
        k = hidden;                                                         \
        agree(__LINE__, x, folded, (EXPRESSION));                           \
    }
#define DIVIDE(type, constant) CHECK(type, constant, x / k) CHECK(type, constant, x % k)
#define DIVIDE_ALL(c) DIVIDE(int, c) DIVIDE(unsigned, c) DIVIDE(long, c) DIVIDE(unsigned long, c)
#define UNSIGNED(c, EXPRESSION) CHECK(unsigned, c, EXPRESSION) CHECK(unsigned long, c, EXPRESSION)
#define ANY(c, EXPRESSION) UNSIGNED(c, EXPRESSION) CHECK(int, c, EXPRESSION) CHECK(long, c, EXPRESSION)

static void divisions(void) {
    DIVIDE_ALL(2)
    DIVIDE_ALL(7)
    DIVIDE_ALL(10)
    DIVIDE_ALL(-3)
    DIVIDE_ALL(-4096)
    DIVIDE_ALL(1000000007)
    DIVIDE_ALL(INT_MAX)
    DIVIDE_ALL(INT_MIN)
    DIVIDE(long, LONG_MAX)
    DIVIDE(long, LONG_MIN)
    DIVIDE(long, 15)
    DIVIDE(unsigned long, 14)
    DIVIDE(unsigned long, 1000000000)
    DIVIDE(unsigned long, 0x8000000000000001)
}

static void products(void) {
    UNSIGNED(31, x * k)
    UNSIGNED(9, x * k)
    UNSIGNED(-8, x * k)
    UNSIGNED(0x80000001, x * k)
}

static void fields(void) {
    ANY(255, (unsigned long)((x >> 8) & k) << 2)
    ANY(0xffff, x >> 20 & k)
    ANY(-4096, x & k)
    UNSIGNED(0xffff00, x << 8 & k)
    UNSIGNED(0xffff0000, (int)(x << 16 & k))
    UNSIGNED(3, (unsigned long)(unsigned)x << k)
    UNSIGNED(13, x << k | x >> (sizeof x * 8 - k))
    ANY(4, (short)x >> k)
    ANY(0x80000000, x & k ? x : 5)
    ANY(0xfffff, x & k ? 3 : x)
}

static void comparisons(void) {
    ANY(-1, (x <= k) + 2 * (x > k))
    ANY(2047, (x <= k) + 2 * (x >= k) + 4 * (x == k))
    ANY(1, x < k ? x ^ 9 : x)
    ANY(LONG_MAX, x <= k)
}

int main(void) {
    unsigned long state = 1;
    for (int i = 0; i < 96; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        samples[i] = i < 19 ? edges[i] : i < 38 ? -edges[i - 19] : (unsigned long)((long)state >> (i % 60));
    }
    divisions();
    products();
    fields();
    comparisons();
    printf("%d checks, %d faults\n", checks, faults);
}
