// The recursion goes down by two and so steps over its base case when n is odd.
#include <stdio.h>

static long sum_every_other(long n) {
#ifdef FIXED
    if (n <= 0)
#else
    if (n == 0)
#endif
        return 0;
    return n + sum_every_other(n - 2); // fault: stack-overflow
}

int main(void) {
    printf("%ld\n", sum_every_other(10));
    printf("%ld\n", sum_every_other(9));
    return 0;
}
