/* Values that live across a call need callee-saved registers, which cost a save and a restore.
 *
 * `gcd` calls nothing and needs no stack frame. `binomial` must keep its arguments through the
 * first call, and that call's result through the second. */
#include <stdio.h>

__attribute__((noinline)) long gcd(long a, long b) {
    while (b != 0) {
        long rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

long binomial(int n, int k) {
    if (k == 0 || k == n) return 1;
    return binomial(n - 1, k - 1) + binomial(n - 1, k);
}

int main(void) {
    long a = binomial(16, 8), b = binomial(15, 6);
    printf("gcd(%ld, %ld) = %ld\n", a, b, gcd(a, b));
    return 0;
}
