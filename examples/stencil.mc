/* Heat spreading over a plate, by a nine-point stencil: address arithmetic to fold into offsets,
 * and loads that neighbouring iterations share. */
#include <stdio.h>

enum { ROWS = 50, COLUMNS = 66, STEPS = 100 };

typedef double plate[ROWS][COLUMNS];

static void diffuse(double (*restrict next)[COLUMNS], double (*restrict now)[COLUMNS]) {
    for (int i = 1; i < ROWS - 1; i++)
        for (int j = 1; j < COLUMNS - 1; j++) {
            double sides = now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1];
            double corners =
                now[i - 1][j - 1] + now[i - 1][j + 1] + now[i + 1][j - 1] + now[i + 1][j + 1];
            next[i][j] = 0.25 * now[i][j] + 0.125 * sides + 0.0625 * corners;
        }
}

int main(void) {
    /* The left edge is held hot and the others cold. A warm square starts in the middle. */
    static plate even, odd;
    for (int i = 0; i < ROWS; i++) even[i][0] = odd[i][0] = 100;
    for (int i = 20; i < 30; i++)
        for (int j = 30; j < 40; j++) even[i][j] = 80;

    for (int step = 0; step < STEPS; step += 2) {
        diffuse(odd, even);
        diffuse(even, odd);
    }
    for (int i = 4; i < ROWS; i += 10) {
        for (int j = 2; j < COLUMNS; j += 8) printf("%9.4f", even[i][j]);
        printf("\n");
    }
    return 0;
}
