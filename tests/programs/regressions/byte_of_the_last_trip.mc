// A test of this trip's value says nothing of the one that the last trip stored.
#include <stdio.h>

__attribute__((noinline)) int sum_low_bytes(unsigned *last, const unsigned *a, int n) {
    int sum = 0;
    *last = 0;
    for (int i = 0; i < n; i++) {
        unsigned value = a[i];
        if (value < 100) sum += *(unsigned char *)last;
        *last = value;
    }
    return sum;
}

int main(void) {
    unsigned last, a[] = {1000, 1};
    volatile int n = 2;
    printf("%d\n", sum_low_bytes(&last, a, n));
}
