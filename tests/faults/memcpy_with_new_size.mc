// When an array grows, memcpy copies the new capacity out of the old, smaller block.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    size_t capacity = 4;
    int *items = malloc(capacity * sizeof *items);
    for (size_t i = 0; i < capacity; i++)
        items[i] = (int)i * 10;
    int *bigger = malloc(2 * capacity * sizeof *bigger);
#ifdef FIXED
    memcpy(bigger, items, capacity * sizeof *items);
#else
    memcpy(bigger, items, 2 * capacity * sizeof *items); // fault: out-of-bounds
#endif
    free(items);
    bigger[4] = 40;
    printf("%d %d\n", bigger[3], bigger[4]);
    free(bigger);
    return 0;
}
