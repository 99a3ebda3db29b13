// More values live across blocks than the allocators are given: some are spilled before scheduling.
#include <stdio.h>

#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#define FIFTY(X, a, b, c, d, e) TEN(X, a) TEN(X, b) TEN(X, c) TEN(X, d) TEN(X, e)
#define ALL(X) FIFTY(X, 10, 11, 12, 13, 14) FIFTY(X, 15, 16, 17, 18, 19)

#define DECLARE(k) unsigned whole##k = seed * k; double real##k = seed + k;
#define STEP(k)                                       \
    if ((trip + whole##k) % 3 == 0) {                 \
        unsigned older = previous;                    \
        previous = whole##k, whole##k = older;        \
        real##k += note(older);                       \
    }
#define SUM(k) total = total * 31 + whole##k + (unsigned)real##k;

volatile unsigned seed = 7, last;

__attribute__((noinline)) int note(unsigned number) { return (last = number) & 15; }

int main(void) {
    ALL(DECLARE)
    unsigned previous = 1, total = 0;
    for (unsigned trip = 0; trip < seed; trip++) {
        ALL(STEP)
    }
    ALL(SUM)
    printf("%u\n", total);
}
