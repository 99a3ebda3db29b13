// The `i + 1` is made unconditional and becomes the loop's step, which the last trip computes but does not use.
#include <limits.h>
#include <stdio.h>

__attribute__((noinline)) void add(int *to, int *from, int limit) {
    for (int i = INT_MAX - 255;; i++) {
        *to++ = *from++ + (i < limit ? i + 1 : 1);
        if (i == INT_MAX) break;
    }
}

int sums[4000], terms[4000];
volatile int greatest = INT_MAX;

int main(void) {
    add(sums, terms, greatest);
    printf("%d %d\n", sums[255], sums[256]);
}
