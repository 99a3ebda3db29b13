// `longjmp` restores registers, but must not undo an assignment to a global.
#include <setjmp.h>
#include <stdio.h>

static jmp_buf back;
long steps;

__attribute__((noinline)) static long descend(int depth) {
    for (int i = 0; i < 10; i++) steps += i ^ steps % 5;
    if (!depth) longjmp(back, 1);
    return descend(depth - 1) * steps;
}

__attribute__((noinline)) static int attempt(int depth) {
    if (setjmp(back)) return depth + 1;
    return descend(depth);
}

int main(void) {
    long kept = 1;
    for (int depth = 0; depth < 6; depth++) kept = kept * 3 + attempt(depth) + steps;
    printf("%ld %ld\n", kept, steps);
    return 0;
}
