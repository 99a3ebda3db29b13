// What has not changed since setjmp is still there after longjmp. Fourteen values are more than fit in saved registers.
#include <setjmp.h>
#include <stdio.h>

#define APART __attribute__((noinline))
#define ALL(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13)

static jmp_buf places[2];
volatile int source = 1, seven = 7;

#define READ(k) int v##k = source;
#define ADD(k) +v##k

// The second call must not reuse the frame that it jumps back into.
void recurse(int depth) {
    ALL(READ)
    if (setjmp(places[depth])) {
        printf("%d\n", ALL(ADD));
        return;
    }
    if (depth == 1) longjmp(places[0], 1);
    source = 100;
    recurse(depth + 1);
}

APART void fail_at_seven(int i) {
    if (i == seven) longjmp(places[0], 1);
}

#define DECLARE(k) int v##k = seven, saved##k;
#define SAVE(k) saved##k = v##k;
#define ADD_SAVED(k) +saved##k
#define STEP(k) v##k += seven;

// Each copy is the same value as a variable that goes on changing.
APART void keep_copies(void) {
    ALL(DECLARE)
    for (int i = 0;; i++) {
        if (i + 6 == seven) {
            ALL(SAVE)
            if (setjmp(places[0])) {
                printf("%d\n", ALL(ADD_SAVED));
                return;
            }
        }
        fail_at_seven(i);
        ALL(STEP)
    }
}

int stage;

// The first store is seen if the call never comes back.
APART void work(int *restrict progress, int i) {
    *progress = 1;
    fail_at_seven(i);
    *progress = 2;
}

int main(void) {
    recurse(0);
    keep_copies();
    if (!setjmp(places[0])) work(&stage, seven);
    printf("%d\n", stage);
}
