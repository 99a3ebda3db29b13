// Only the array of row pointers is freed, not the rows.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int n = 3;
    int **identity = malloc(n * sizeof *identity);
    for (int r = 0; r < n; r++) {
        identity[r] = calloc(n, sizeof **identity); // fault: leak
        identity[r][r] = 1;
    }
    for (int r = 0; r < n; r++)
        printf("%d %d %d\n", identity[r][0], identity[r][1], identity[r][2]);
#ifdef FIXED
    for (int r = 0; r < n; r++)
        free(identity[r]);
#endif
    free(identity);
    return 0;
}
