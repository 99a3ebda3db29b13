/* A sudoku solver that always fills the most constrained cell next: divisions by constants, small
 * tables, and branches that depend on the data. */
#include <stdbool.h>
#include <stdio.h>

enum { CELLS = 81, ALL_DIGITS = 0x3fe };

/* The masks have bit d set where digit d is in use. */
struct grid {
    unsigned char digits[CELLS];
    unsigned short rows[9], columns[9], boxes[9];
    long guesses;
};

static int box_of(int cell) { return cell / 27 * 3 + cell % 9 / 3; }

static void toggle(struct grid *grid, int cell, int digit) {
    grid->digits[cell] ^= digit;
    grid->rows[cell / 9] ^= 1 << digit;
    grid->columns[cell % 9] ^= 1 << digit;
    grid->boxes[box_of(cell)] ^= 1 << digit;
}

static unsigned candidates(const struct grid *grid, int cell) {
    return ALL_DIGITS &
           ~(grid->rows[cell / 9] | grid->columns[cell % 9] | grid->boxes[box_of(cell)]);
}

static int count_bits(unsigned mask) {
    int count = 0;
    for (; mask; mask &= mask - 1) count++;
    return count;
}

static bool solve(struct grid *grid) {
    int best = -1, fewest = 10;
    for (int cell = 0; cell < CELLS && fewest > 1; cell++) {
        if (grid->digits[cell]) continue;
        int count = count_bits(candidates(grid, cell));
        if (count < fewest) best = cell, fewest = count;
    }
    if (best < 0) return true;

    unsigned choices = candidates(grid, best);
    for (int digit = 1; digit <= 9; digit++) {
        if (!(choices >> digit & 1)) continue;
        grid->guesses++;
        toggle(grid, best, digit);
        if (solve(grid)) return true;
        toggle(grid, best, digit);
    }
    return false;
}

int main(void) {
    static const char *const puzzles[] = {
        "2.......5..82...9.....59.3...45..8.....86..72....1....1.........291....7.6.32...4",
        "7....1.5...163....23.......8.7.4.......2..9..9....72.....5...1..6......73...2....",
        "....5.....7.1...2.....748.1.4.9..........5..6..8...7.2..2.36.....3....98..6.....4",
        ".92...5.7...4.5......76....37........24.1..39..1..48...3...61..8.93....5.........",
        "8..2..6..7...5.....53.7...12...3.9.....62.4.......7....2.....5...57...4.36...97..",
        "2.9.....18...97........45........6.....1.5...7....21...5.6.....32.8............48",
        "...1.....9.....1.....297.65..746.8.1..98..6....6..3....5...4........24.7.1.....2.",
        "7.4....5.56......2......4......3..46...6....9..3..728..3.16.......3....84...8.76.",
    };
    for (size_t i = 0; i < sizeof puzzles / sizeof *puzzles; i++) {
        struct grid grid = {0};
        for (int cell = 0; cell < CELLS; cell++)
            if (puzzles[i][cell] != '.') toggle(&grid, cell, puzzles[i][cell] - '0');
        if (!solve(&grid)) return 1;
        for (int cell = 0; cell < CELLS; cell++) putchar('0' + grid.digits[cell]);
        printf(" %ld guesses\n", grid.guesses);
    }
    return 0;
}
