// A variable that a loop keeps in a register is not written back unless the loop has written it.
#include <stdio.h>

#define APART __attribute__((noinline))

int count;
union { int whole; float real; } shared;

APART void restrict_in_the_loop(int *restrict p, long n, long k) {
    for (long i = 0; i < n; i++) {
        if (i == k) count++;
        p[i] = 7;
    }
}

APART void restrict_before_the_loop(int *restrict p, long n, long k) {
    *p = n * 8;
    long i = 0;
    do {
        if (i == k) count++;
    } while (++i < n);
}

// The inner loop's load is hoisted, but never runs, and so does not show what type the union has.
APART int another_type(float *reals, long n, long k, long m) {
    int *whole = &shared.whole, sum = 0;
    for (long i = 0; i < n; i++) {
        reals[i] = 1.5f;
        if (i == k) *whole = 3;
        long j = 0;
        do {
            if (j == k) sum += *whole;
        } while (++j < m);
    }
    return sum;
}

volatile long one = 1, never = -1;

int main(void) {
    int others[4];
    restrict_in_the_loop(&count, one, never);
    printf("%d\n", count);
    restrict_before_the_loop(&count, one, never);
    printf("%d\n", count);
    restrict_in_the_loop(others, 4 * one, one);
    printf("%d\n", count);
    another_type(&shared.real, one, never, one);
    printf("%g\n", shared.real);
}
