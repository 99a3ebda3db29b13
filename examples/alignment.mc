/* Dynamic programming on two strings: edit distance and the best local alignment. Each cell takes a
 * minimum or maximum of its neighbours, which is work for conditional moves. */
#include <stdint.h>
#include <stdio.h>

enum { LENGTH = 450, MATCH = 2, MISMATCH = -3, GAP_OPEN = 5, GAP_EXTEND = 2 };

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

/* Only one row of the table is kept; `diagonal` is the entry that was just overwritten. */
static int edit_distance(const char *a, const char *b) {
    int row[LENGTH + 1];
    for (int j = 0; j <= LENGTH; j++) row[j] = j;
    for (int i = 1; i <= LENGTH; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= LENGTH; j++) {
            int replace = diagonal + (a[i - 1] != b[j - 1]);
            diagonal = row[j];
            row[j] = min(replace, min(row[j], row[j - 1]) + 1);
        }
    }
    return row[LENGTH];
}

/* Smith and Waterman's score, where opening a gap costs more than extending one. */
static int local_alignment(const char *a, const char *b) {
    int row[LENGTH + 1] = {0}, vertical_gap[LENGTH + 1] = {0}, best = 0;
    for (int i = 1; i <= LENGTH; i++) {
        int diagonal = 0, horizontal_gap = 0;
        for (int j = 1; j <= LENGTH; j++) {
            int paired = diagonal + (a[i - 1] == b[j - 1] ? MATCH : MISMATCH);
            diagonal = row[j];
            vertical_gap[j] = max(vertical_gap[j] - GAP_EXTEND, row[j] - GAP_OPEN);
            horizontal_gap = max(horizontal_gap - GAP_EXTEND, row[j - 1] - GAP_OPEN);
            row[j] = max(max(paired, 0), max(vertical_gap[j], horizontal_gap));
            best = max(best, row[j]);
        }
    }
    return best;
}

int main(void) {
    char original[LENGTH], mutant[LENGTH];
    uint32_t seed = 2024;
    for (int i = 0; i < LENGTH; i++) {
        seed = seed * 1103515245 + 12345;
        original[i] = "ACGT"[seed >> 30];
    }
    /* The mutant drops one base in fifty and has a T for every seventeenth. */
    for (int i = 0; i < LENGTH; i++) mutant[i] = i % 17 ? original[(i + i / 50) % LENGTH] : 'T';
    printf("edit distance %d\n", edit_distance(original, mutant));
    printf("local alignment %d\n", local_alignment(original, mutant));
    return 0;
}
