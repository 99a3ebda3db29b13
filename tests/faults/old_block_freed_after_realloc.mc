// The old block is freed after realloc, which has already freed it.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int *numbers = calloc(4, sizeof *numbers);
    numbers[0] = 11;
    int *grown = realloc(numbers, 500 * sizeof *grown);
    if (grown != NULL) {
#ifndef FIXED
        free(numbers); // fault: double-free
#endif
        numbers = grown;
    }
    printf("%d\n", numbers[0]);
    free(numbers);
    return 0;
}
