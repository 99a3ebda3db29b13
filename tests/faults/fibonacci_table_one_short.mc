// A table for the terms 0 to n needs n + 1 elements, but the variable-length array has n.
#include <stdio.h>

static long fibonacci(int n) {
#ifdef FIXED
    long table[n + 1];
#else
    long table[n];
#endif
    table[0] = 0;
    table[1] = 1;
    for (int i = 2; i <= n; i++)
        table[i] = table[i - 1] + table[i - 2]; // fault: out-of-bounds
    return table[n];
}

int main(void) {
    printf("%ld\n", fibonacci(20));
    return 0;
}
