// Frames beyond the reach of a 12-bit offset, over-aligned locals, and frames made on one path only.
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

NOINLINE static long sum(const long *values, int count) {
    long total = 0;
    while (count--) total += *values++;
    return total;
}

NOINLINE static long huge(long a, long b, long c, long d, long e, long f, long g, long h, long on_stack, double x) {
    long low[3] = {a, b, c}, high[100000];
    for (int i = 0; i < 100000; i++) high[i] = i;
    high[99999] = on_stack;
    return sum(high, 100000) + sum(low, 3) + d + e + f + g + h + (long)x;
}

NOINLINE static int misalignment(void) {
    _Alignas(256) volatile char page[300];
    volatile uintptr_t address = (uintptr_t)page;
    page[299] = 1;
    return address % 256 + page[299] - 1;
}

NOINLINE static long early_exit(int n) {
    if (n < 2) return n;
    return early_exit(n - 1) * 3 + early_exit(n - 2);
}

// The pointer outlives the only block that names the array, so the frame must too.
NOINLINE static long pointer_into_frame(int own, const long *other) {
    long local[2];
    if (own) {
        local[0] = sum(other, 2), local[1] = 5;
        other = local;
    }
    return other[own];
}

static jmp_buf resume;
NOINLINE static void leap(int value) { longjmp(resume, value); }

NOINLINE static int twice(int kept) {
    volatile int visits = 0;
    if (setjmp(resume) < 3) leap(++visits);
    return kept + visits;
}

int main(void) {
    long pair[2] = {20, 22};
    printf("%ld %d %ld\n", huge(1, 2, 3, 4, 5, 6, 7, 8, 9, 10.5), misalignment(), early_exit(12));
    printf("%ld %ld %d\n", pointer_into_frame(0, pair), pointer_into_frame(1, pair), twice(40));
}
