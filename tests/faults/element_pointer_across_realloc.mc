// A pointer to an element is kept while realloc moves the array.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int *scores = malloc(2 * sizeof *scores);
    scores[0] = 40;
    scores[1] = 95;
    int *best = &scores[1];
    scores = realloc(scores, 1000 * sizeof *scores);
#ifdef FIXED
    best = &scores[1];
#endif
    scores[2] = 61;
    printf("best %d, latest %d\n", *best, scores[2]); // fault: use-after-free
    free(scores);
    return 0;
}
