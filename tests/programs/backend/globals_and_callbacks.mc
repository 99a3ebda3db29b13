// Globals that a whole-program allocator would like to keep in registers, beside all that could disturb them.
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

long total = 5;
int calls, comparisons, through_pointer, at_exit = 1;
signed char tiny = -100;
unsigned short half = 65000;
double weight = 0.5;
float ratio = 1;

APART static void count(int n) {
    calls++;
    total += n;
    tiny += 77;
    half += 300;
    weight += n;
    ratio *= 1.0625f;
}

APART static int odd(int n);
APART static int even(int n) { return n ? count(n), odd(n - 1) * 3 % 1000 + n : 1; }
APART static int odd(int n) { return n ? even(n - 1) + even(n / 8) + calls % 7 : 0; }

APART static int mix(int a, int b) { return comparisons++, a * 31 % 101 - b * 31 % 101; }
static int compare(const void *a, const void *b) { return mix(*(const int *)a, *(const int *)b); }

APART static void bump(void) { through_pointer += 3; }
static void (*volatile pointer)(void) = bump;

static void farewell(void) { printf("%d\n", at_exit); }

APART static void finish(void) {
    printf("%ld %d %d %d %g %g\n", total, calls, tiny, half, weight, ratio);
    exit(0);
}

int main(void) {
    int items[20], sum = 0;
    atexit(farewell);
    for (int round = 0;; round++) {
        for (int i = 0; i < 20; i++) items[i] = i + round, at_exit += i;
        qsort(items, 20, sizeof *items, compare);
        sum += even(9 + round) + items[round];
        pointer();
        bump();
        printf("%d %d %d %ld\n", sum, comparisons > 19, through_pointer, total);
        if (round == 4) finish();
    }
}
