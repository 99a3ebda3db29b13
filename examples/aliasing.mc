/* Memory dependences: a load may move above a store only if they cannot touch the same place.
 *
 * The two functions differ only in `restrict`. Without it each load must wait for the store before
 * it, and the last call shows why: there the arrays do overlap. */
#include <stdio.h>

__attribute__((noinline)) void triple(int *to, const int *from) {
    to[0] = 3 * from[0];
    to[1] = 3 * from[1];
    to[2] = 3 * from[2];
    to[3] = 3 * from[3];
}

__attribute__((noinline)) void triple_apart(int *restrict to, const int *restrict from) {
    to[0] = 3 * from[0];
    to[1] = 3 * from[1];
    to[2] = 3 * from[2];
    to[3] = 3 * from[3];
}

static void show(const char *label, const int *values) {
    printf("%-12s %d %d %d %d\n", label, values[0], values[1], values[2], values[3]);
}

int main(void) {
    int numbers[5] = {1, 2, 3, 4, 5}, result[4];
    triple_apart(result, numbers);
    show("apart", result);
    triple(numbers + 1, numbers);
    show("overlapping", numbers + 1);
    return 0;
}
