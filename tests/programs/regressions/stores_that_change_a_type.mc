// A store gives memory its type, even if it stores the bits that are already there.
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

struct first { int x; };
struct second { int y; };

APART int as_another_member(struct first *a, void *cell, struct second *b, int n) {
    a->x = n * n * n;
    int value = ((struct first *)cell)->x;
    ((struct second *)cell)->y = value;
    return b->y;
}

APART void *as_a_pointer(long *a, void *cell, void **b, long n) {
    *a = n * n * n;
    long value = *(long *)cell;
    *(void **)cell = (void *)value;
    return *b;
}

union { long whole; double real; } shared;

// The last store decides, although a slow one comes first.
APART void overwrite(double *real, double n) {
    long *whole = &shared.whole;
    *real = n / 7;
    *whole = 5;
}

// The union holds a double all along, since the condition never holds.
APART void count_or_set(double *real, const char *wanted, int n) {
    long *whole = &shared.whole;
    for (int i = 0; i < n; i++) {
        if (wanted[i]) ++*whole;
        else *real = i;
    }
}

// Both could wait for the end of the loop. The one that starts first also comes last.
APART double take_turns(double *real, long *whole, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) {
        if (i != 1) *real = i;
        sum += *real;
        *whole = i;
        *real = i + 1;
    }
    return sum;
}

volatile int three = 3;

int main(void) {
    void *volatile cell = calloc(1, 8);
    printf("%d\n", as_another_member(cell, cell, cell, three));
    cell = calloc(1, 8);
    printf("%ld\n", (long)as_a_pointer(cell, cell, cell, three));
    cell = &shared.real;
    overwrite(cell, three);
    printf("%ld\n", shared.whole);
    const char *volatile never = "\0\0";
    count_or_set(cell, never, three);
    printf("%g\n", shared.real);
    printf("%g\n", take_turns(cell, cell, three));
    printf("%g\n", shared.real);
}
