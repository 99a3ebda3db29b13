// Row and column are swapped when a matrix that is not square is summed by columns.
#include <stdio.h>

int main(void) {
    int sales[2][4] = {{3, 1, 4, 1}, {5, 9, 2, 6}};
    for (int column = 0; column < 4; column++) {
        long total = 0;
        for (int row = 0; row < 2; row++)
#ifdef FIXED
            total += sales[row][column];
#else
            total += sales[column][row]; // fault: out-of-bounds
#endif
        printf("quarter %d: %ld\n", column + 1, total);
    }
    return 0;
}
