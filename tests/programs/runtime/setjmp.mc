/* longjmp gives setjmp's callers their registers back, and never makes setjmp return zero. */
#include <setjmp.h>
#include <stdio.h>

static jmp_buf escape;
static volatile long seed = 3;

/* Keeps many values alive across a call, so that they fill the callee-saved registers. */
#define AROUND(call) \
    long a = seed + 1, b = seed * 3, c = seed * 5, d = seed * 7, e = seed * 11, f = seed * 13; \
    double u = seed / 2.0, v = seed / 4.0, w = seed / 8.0, x = seed * 1.5; \
    call; \
    printf("%ld %ld %ld %ld %ld %ld %g %g %g %g\n", a, b, c, d, e, f, u, v, w, x)

static void descend(int depth, int value) {
    seed += 100;
    if (depth == 0) longjmp(escape, value);
    if (depth > 0) {
        AROUND(descend(depth - 1, value));
    }
}

static void attempt(int value) {
    switch (setjmp(escape)) {
    case 0: descend(5, value); break;
    case 1: puts("one"); break;
    case -7: puts("minus seven"); break;
    default: puts("something else");
    }
}

int main(void) { AROUND((attempt(0), attempt(-7))); }
