// A store gives allocated memory a new type, so it may not pass an access of the old one.
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

struct count { long total; };
struct label { long code; };

NOINLINE void store_then_store(float *reals, int *numbers, int count, float x) {
    for (int i = 0; i < count; i++) {
        reals[i] = x * i * x;
        numbers[i] = i;
    }
}

NOINLINE float load_then_store(float **reals, int *number, int divisor) {
    float old = (*reals)[7 / divisor];
    *number = 3;
    return old;
}

NOINLINE void restore(float *real, int *number) {
    float old = *real;
    *number = 1;
    *real = old;
}

// The last trip reuses the total's memory, so the total may not be stored after the loop.
NOINLINE void count_then_label(struct count *count, struct label *labels, int trips) {
    for (int i = 0; i < trips; i++) {
        count->total += i;
        labels[i].code = -i;
    }
}

int main(void) {
    void *memory = malloc(400);
    store_then_store(memory, memory, 99, 1.5f);
    printf("%d %d\n", ((int *)memory)[5], ((int *)memory)[98]);

    float *reals = memory;
    reals[0] = 2.5f;
    printf("%g\n", load_then_store(&reals, memory, 9));

    reals[0] = 4.5f;
    restore(memory, memory);
    printf("%g\n", reals[0]);

    struct count *counts = memory;
    counts[8].total = 100;
    count_then_label(counts + 8, memory, 9);
    printf("%ld\n", ((struct label *)memory)[8].code);
    return 0;
}
