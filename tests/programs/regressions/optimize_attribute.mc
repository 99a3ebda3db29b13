// The options of optimize(...) that change a function's meaning are obeyed, also once it is inlined.
#include <limits.h>
#include <stdio.h>
__attribute__((optimize("no-strict-aliasing"))) int puns(int *i, float *f) { *i = 1; *f = 0; return *i; }
int wraps(int x) __attribute__((optimize("O2", "-fwrapv")));
int wraps(int x) { return x + 1 < x; }

#pragma GCC push_options
#pragma GCC optimize("no-strict-aliasing,fp-contract=off")
__attribute__((noinline)) int puns_too(int *i, float *f) { *i = 1; *f = 0; return *i; }
double cross(double x, double y) { return x * y - y * x; }
#pragma GCC pop_options

int cell;
void *volatile p = &cell;
volatile int largest = INT_MAX;
volatile double x = 0.1, y = 0.7;
int main(void) {
    printf("%d %d %d %g\n", puns(p, p), puns_too(p, p), wraps(largest), cross(x, y));
    return 0;
}
