// Walks the psABI's chain of frames, as a kernel's backtrace or perf does, through each shape of frame.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#define APART __attribute__((noinline))
char **frame_pointer(void);
char *return_address(void);

static char **top;
static char *outermost_return;
// Adding this after a call keeps it from being a tail call.
static volatile int zero;

APART int depth(void) {
    int count = 0;
    for (char **frame = frame_pointer(); frame != top && count < 9; frame = (char **)frame[-2]) {
        outermost_return = frame[-1];
        count++;
    }
    return count;
}

APART int large(void) {
    volatile char bytes[5000];
    bytes[0] = bytes[4999] = 1;
    return depth() + bytes[0] - bytes[4999];
}

APART int varying(int length) {
    volatile int fixed[4] = {1, 2, 3, 4};
    char bytes[length];
    memset(bytes, 0x7f, length);
    int count = large();
    return count + bytes[zero] - bytes[length - 1] + fixed[0] + fixed[3] - 5;
}

APART int variadic(int first, ...) {
    va_list rest;
    va_start(rest, first);
    int count = varying(100 + zero), sum = 0;
    for (int i = 0; i < 9; i++) sum += va_arg(rest, int);
    va_end(rest);
    return count + sum - 45;
}

APART int outer(void) { return variadic(0, 1, 2, 3, 4, 5, 6, 7, 8, 9) + zero; }

int main(void) {
    top = frame_pointer();
    char *before = return_address();
    int count = outer();
    long distance = outermost_return - before;
    printf("%d frames, the last called from %s\n", count, distance > 0 && distance < 200 ? "main" : "elsewhere");
    return 0;
}
