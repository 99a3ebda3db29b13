// The right-hand neighbour of a cell in the last column lies outside its row, though inside the grid.
#include <stdio.h>

static int mines[3][3] = {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}};

static int mines_beside(int row, int column) {
    int count = 0;
    if (column > 0)
        count += mines[row][column - 1];
#ifdef FIXED
    if (column < 2)
#else
    if (column < 3)
#endif
        count += mines[row][column + 1]; // fault: out-of-bounds
    return count;
}

int main(void) {
    for (int column = 0; column < 3; column++)
        printf("%d\n", mines_beside(0, column));
    return 0;
}
