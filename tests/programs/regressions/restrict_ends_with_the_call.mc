// What `restrict` promises holds within one call, also when the function is inlined.
#include <stdio.h>

static inline long *add_scaled(int n, long *restrict y, const long *restrict x, const long *scale) {
    for (int i = 0; i < n; i++) y[i] += *scale * x[i];
    return y;
}

static inline void count(int n, long *restrict total, long *first, long *second) {
    for (int i = 0; i < n; i++) *total += *first, *second += 1;
}

// The second pointer comes from the first, by way of memory.
static inline void alias_inside(int n, long *restrict p, long **cell) {
    *cell = p;
    for (int i = 0; i < n; i++) **cell += 1, *p *= 2, cell[1] = cell[i & 1];
}

__attribute__((noinline)) long work(int n, long *a, long *b, long *c, long **cells) {
    // Each call writes what the last one read.
    for (int round = 0; round < n; round++) {
        long *written = add_scaled(n, a, b, c);
        add_scaled(n, b, a, c);
        b[0] = 3;
        *written += a[0];
    }
    count(n, a, c, c);
    alias_inside(n, b, cells);
    return a[0] + a[n - 1] + b[0] + b[n - 1] + *c;
}

int main(void) {
    static volatile int n = 9;
    long a[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, b[9] = {2, 7, 1, 8, 2, 8, 1, 8, 2}, c = 2, *cells[2] = {0};
    printf("%ld\n", work(n, a, b, &c, cells));
}
