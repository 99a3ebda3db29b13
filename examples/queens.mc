/* The n-queens problem by backtracking over bit masks. The recursive function is tiny, so saving
 * and restoring registers is a large share of its cost. */
#include <stdio.h>

/* Each mask has a bit for every square of the current row that is attacked from that direction. */
static long count_solutions(unsigned board, unsigned columns, unsigned left, unsigned right) {
    if (columns == board) return 1;
    long solutions = 0;
    for (unsigned safe = board & ~(columns | left | right); safe; safe &= safe - 1) {
        unsigned queen = safe & -safe;
        solutions +=
            count_solutions(board, columns | queen, (left | queen) << 1, (right | queen) >> 1);
    }
    return solutions;
}

int main(void) {
    for (int size = 4; size <= 11; size++)
        printf("%2d queens: %ld solutions\n", size, count_solutions((1u << size) - 1, 0, 0, 0));
    return 0;
}
