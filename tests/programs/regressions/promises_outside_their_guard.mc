// Under a guard, arithmetic is known not to wrap. Once it moves out, its wrapping twin must still wrap.
#include <stdio.h>

#define APART __attribute__((noinline))

unsigned out[3];
int extra;

APART void hoisted(unsigned a, int n, const int *kind) {
    a >>= 1;
    for (int i = 0; i < n; i++) {
        if (kind[i] & 1) out[0] = a * 3;
        if (kind[i] & 2 && a < 1000) out[1] = a * 3;
        if (kind[i] & 4) out[2] = a * 3 >> 31;
    }
}

APART unsigned selected(unsigned a, int n, const int *kind) {
    a >>= 1;
    unsigned sum = 0;
    for (int i = 0; i < n; i++) {
        if (kind[i] & 1) sum ^= a * 3;
        if (kind[i] & 2 && a < 1000) sum += a * 3;
        if (kind[i] & 4) sum += a * 3 >> 31;
    }
    return sum;
}

APART int signed_twin(int a, int b, int wraps, int is_small) {
    if (a < 0 || b < 0) return -1;
    int sum = 0;
    if (wraps) sum = (unsigned)a + b;
    if (is_small) sum ^= a + b;
    if (extra) sum += 1;
    return sum + ((int)((unsigned)a + b) < 0);
}

volatile unsigned big = 2000000000, one = 1, zero;
int kind[] = {4};

int main(void) {
    hoisted(big, one, kind);
    printf("%u %u %d\n", out[2], selected(big, one, kind), signed_twin(big, big, zero, zero));
}
