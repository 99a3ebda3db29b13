// What the compiler folds must equal what the machine computes from the same operands, hidden in volatiles.
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static int checks, faults;

__attribute__((noinline)) static void agree(const char *what, const void *folded, const void *run, size_t size) {
    checks++;
    if (memcmp(folded, run, size) != 0 && faults++ < 10) printf("%s differs\n", what);
}

// EXPRESSION is in terms of a and b.
#define CHECK(type, result, x, y, EXPRESSION)                        \
    {                                                                \
        volatile type hidden[2] = {(type)(x), (type)(y)};            \
        type a = (type)(x), b = (type)(y);                           \
        result folded = (EXPRESSION);                                \
        a = hidden[0], b = hidden[1];                                \
        result run = (EXPRESSION);                                   \
        agree(#type " " #x ", " #y ": " #EXPRESSION, &folded, &run, sizeof run); \
    }
#define ORDER (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a > b)
#define INTEGER(type, x, y)                                                     \
    CHECK(type, type, x, y, a / b) CHECK(type, type, x, y, a % b)               \
    CHECK(type, type, x, y, a >> (b & 31)) CHECK(type, int, x, y, ORDER)        \
    CHECK(type, long, x, y, (signed char)a + (unsigned short)b)                 \
    CHECK(type, float, x, y, a) CHECK(type, double, x, y, a)
#define UNSIGNED(type, x, y) INTEGER(type, x, y) CHECK(type, type, x, y, a * b - (a << (b & 31)))
#define INTEGERS(x, y) INTEGER(int, x, y) INTEGER(long, x, y) UNSIGNED(unsigned, x, y) UNSIGNED(unsigned long, x, y)
#define REAL(type, x, y)                                                        \
    CHECK(type, type, x, y, a + b) CHECK(type, type, x, y, a - b)               \
    CHECK(type, type, x, y, a * b) CHECK(type, type, x, y, a / b)               \
    CHECK(type, type, x, y, a * b - a) CHECK(type, type, x, y, -a)              \
    CHECK(type, double, x, y, sqrt(a)) CHECK(type, float, x, y, b) CHECK(type, int, x, y, ORDER)
#define REALS(x, y) REAL(float, x, y) REAL(double, x, y)

int main(void) {
    INTEGERS(-7, 2)
    INTEGERS(INT_MIN, 31)
    INTEGERS(INT_MAX, -1)
    INTEGERS(LONG_MIN + 1, 0x100000021)
    INTEGERS(0x20000020000001, -16777217)
    REALS(0.1, 3)
    REALS(-0.0, 0.0)
    REALS(-1, 0)
    REALS(INFINITY, -INFINITY)
    REALS(NAN, 1)
    REALS(FLT_MAX, FLT_MIN / 8)
    REAL(double, DBL_MIN, 1 + DBL_EPSILON)
    CHECK(double, int, -2147483648.9, 0, a)
    CHECK(double, unsigned, 4294967295.9, 0, a)
    CHECK(float, unsigned long, 1.8e19, 0, a)
    CHECK(float, long, -0.99, 0, a)
    printf("%d checks, %d faults\n", checks, faults);
}
