/* A store made before longjmp shows after setjmp, even in memory that no other function can reach. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf buffer;
static int hidden = 1;

__attribute__((noinline)) static void leave(void) { longjmp(buffer, 1); }

__attribute__((noinline)) int through_restrict(int *restrict r) {
    int before = *r;
    if (!setjmp(buffer)) {
        *r = before + 10;
        longjmp(buffer, 1);
    }
    return *r;
}

__attribute__((noinline)) int not_a_dead_store(int *restrict r) {
    if (setjmp(buffer)) return *r;
    *r = 22;
    leave();
    *r = 5;
    return 0;
}

__attribute__((noinline)) int allocated(void) {
    int *p = malloc(sizeof *p);
    *p = 3;
    if (!setjmp(buffer)) {
        *p = 33;
        longjmp(buffer, 1);
    }
    return *p;
}

__attribute__((noinline)) int in_a_loop(int *restrict r, int count) {
    if (setjmp(buffer)) return *r;
    for (int i = 0; i < count; i++) {
        *r += i;
        if (i == 4) leave();
    }
    return 0;
}

int main(void) {
    int a = 1, b = 2, c = 34;
    hidden = 5;
    if (!setjmp(buffer)) {
        hidden = 55;
        longjmp(buffer, 1);
    }
    printf("%d %d %d ", through_restrict(&a), not_a_dead_store(&b), allocated());
    printf("%d %d\n", in_a_loop(&c, 9), hidden);
}
