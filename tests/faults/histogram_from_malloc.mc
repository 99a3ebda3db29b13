// Counters from malloc are taken to start at zero.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int rolls[] = {3, 6, 1, 3, 5, 3, 2, 6};
#ifdef FIXED
    unsigned *counts = calloc(6, sizeof *counts);
#else
    unsigned *counts = malloc(6 * sizeof *counts);
#endif
    for (int i = 0; i < 8; i++)
        counts[rolls[i] - 1]++;
    for (int face = 1; face <= 6; face++)
        printf("%d: %u\n", face, counts[face - 1]); // fault: uninitialised
    free(counts);
    return 0;
}
