/* Values of long double in every operator, and wherever the psABI can put one. */
#include <stdarg.h>
#include <stdio.h>

#define OPAQUE __attribute__((noinline))
#define SHOW(x) printf("%s = %La\n", #x, (long double)(x))

struct one { long double value; };
struct mixed { char tag; long double value; };
struct __attribute__((packed)) tight { char tag; long double value; };

long double third = 1.0L / 3, table[3] = {1, -0.0L, 1e4000L};

/* The first is split between a register and the stack, and the last is aligned on the stack. */
OPAQUE long double split(long a, long b, long c, long d, long e, long f, long g, long double x,
                         double y, long double z) {
    return a + b + c + d + e + f + g + x * y - z;
}

OPAQUE struct one halve(int by, struct one x) { return (struct one){x.value / by}; }
OPAQUE struct mixed tagged(struct mixed x) { return x.value += x.tag, x; }

OPAQUE long double sum(int count, ...) {
    va_list list;
    va_start(list, count);
    long double total = 0;
    while (count--) {
        total += va_arg(list, long double);
        total *= va_arg(list, int);
    }
    va_end(list);
    return total;
}

static long double power(long double x, int n) { return n ? x * power(x, n - 1) : 1; }

int main(void) {
    SHOW(split(1, 2, 3, 4, 5, 6, 7, third, 0.1, 1e-20L));
    SHOW(halve(7, (struct one){third}).value);
    SHOW(tagged((struct mixed){3, third}).value);
    SHOW(sum(4, third, 2, 0.1L, 3, -5.0L, 4, 1e30L, 5));
    SHOW(power(third, 40));

    long double x = third, y, zero = table[1];
    volatile long double kept = x;
    struct tight tight = {1, x};
    SHOW(x++);
    SHOW(--x);
    SHOW(y = x *= 5);
    SHOW(-x + y * y);
    SHOW(tight.value -= kept++);
    SHOW(kept);
    SHOW(x > 1 ? x : 2);
    SHOW(zero ?: table[2]);
    SHOW(-zero);
    printf("%d %d %d %d %d %d\n", !zero, !x, x && zero, zero || x, (_Bool)zero, (_Bool)(1 / table[2]));
    for (long double step = 2; step; step -= 0.5) y = x, x = step, SHOW(y);

    int whole = 7;
    unsigned char byte = 200;
    unsigned large = 4000000000;
    float single = 0.1f;
    struct { int field : 5; _Bool flag; } bits = {-9, 0};
    SHOW(whole *= third);
    SHOW(byte += 10 * third);
    SHOW(large -= third);
    SHOW(single += third);
    SHOW(bits.field /= -7 * third);
    SHOW(bits.flag += third);
    SHOW((signed char)(-100 * third));
    SHOW((unsigned long)(third * 5e19));
    SHOW(single * single + third);
}
