// The array of row pointers of a matrix is allocated with sizeof(int).
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int rows = 4, columns = 3;
#ifdef FIXED
    int **matrix = malloc(rows * sizeof(int *));
#else
    int **matrix = malloc(rows * sizeof(int));
#endif
    for (int r = 0; r < rows; r++)
        matrix[r] = calloc(columns, sizeof(int)); // fault: out-of-bounds
    matrix[1][2] = 7;
    printf("%d %d\n", matrix[0][0], matrix[1][2]);
    for (int r = 0; r < rows; r++)
        free(matrix[r]);
    free(matrix);
    return 0;
}
