/* Label addresses in tables, as differences and in variables, also in a function that is inlined. */
#include <stdio.h>

enum { PUSH, ADD, MULTIPLY, COPY, SWAP, DECREMENT, LOOP, DROP, HALT };

static long interpret(const signed char *code) {
    static const void *const table[] = {&&push,      &&add,  &&multiply, &&copy, &&swap,
                                        &&decrement, &&loop, &&drop,     &&halt};
    long stack[8], *top = stack, other;
#define NEXT goto *table[*code++]
    NEXT;
push: *++top = *code++; NEXT;
add: top--, *top += top[1]; NEXT;
multiply: top--, *top *= top[1]; NEXT;
copy: top++, *top = top[-1]; NEXT;
swap: other = *top, *top = top[-1], top[-1] = other; NEXT;
decrement: --*top; NEXT;
loop: code += *top ? *code : 1; NEXT;
drop: top--; NEXT;
halt: return *top;
}

static int by_difference(int which) {
    static const int offsets[] = {&&first - &&first, &&second - &&first, &&third - &&first};
    goto *(&&first + offsets[which]);
third: which += 100;
second: which += 10;
first: return which;
}

/* A coroutine, which remembers where to go on. */
static int next_square(void) {
    static void *resume;
    static int i;
    if (resume) goto *resume;
    for (i = 1; i < 4; i++) {
        resume = &&again;
        return i * i;
    again:;
    }
    return resume == &&again ? -1 : -2;
}

void without_labels(void *nowhere) {
    if (nowhere) goto *nowhere;
}

int main(void) {
    static const signed char triple[] = {PUSH, 1,   PUSH, 9,         SWAP, PUSH, 3,    MULTIPLY, COPY,
                                         ADD,  SWAP, DECREMENT, LOOP, -9,   DROP, HALT};
    printf("%ld\n", interpret(triple));
    for (int i = 0; i < 3; i++) printf("%d\n", by_difference(i));
    for (int i = 0; i < 4; i++) printf("%d\n", next_square());
    without_labels(0);
}
