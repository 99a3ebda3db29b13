/* Variably modified types in every position, and sizes that are evaluated exactly once. */
#include <stdarg.h>
#include <stdio.h>

static int calls;
static int counted(int value) { return calls++, value; }
#define SHOW(x) (shown = (long)(x), printf("%s = %ld after %d calls\n", #x, shown, calls))
static long shown;

static void multiply(int, int, int, double[*][*], double[*][*], double[*][*]);

static void multiply(int n, int m, int k, double a[n][m], double b[m][k], double c[restrict n][k]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < k; j++) {
            c[i][j] = 0;
            for (int l = 0; l < m; l++) c[i][j] += a[i][l] * b[l][j];
        }
}

static void matrices(int n) {
    double a[n][n + 1], b[n + 1][2], c[n][2];
    for (int i = 0; i <= n; i++) {
        for (int j = 0; j < n; j++) a[j][i] = i + 3 * j;
        b[i][0] = i, b[i][1] = 1 - i;
    }
    multiply(n, n + 1, 2, a, b, c);
    for (int i = 0; i < n; i++) printf("%g %g\n", c[i][0], c[i][1]);
}

static long parameters(int n, char first[counted(n)], short (*second)[n][counted(3)]) {
    n = 100;
    return sizeof first + sizeof *second * 100 + sizeof **second * 10000;
}

static void sizes(int n) {
    typedef int Row[counted(n)];
    n += 10;
    Row a, b[2], (*p)[2] = &b;
    char cube[2][counted(n)][3];
    SHOW(sizeof a + sizeof b + sizeof *p + sizeof(Row));
    SHOW(sizeof cube + sizeof cube[0] + sizeof cube[0][0]);
    SHOW(sizeof(long[counted(n)][2]));
    SHOW(sizeof b[counted(0)]);
    SHOW(sizeof a[counted(0)]);
    SHOW(_Alignof(short[counted(n)]));
    SHOW(sizeof *(char(*)[counted(7)])cube);
    __typeof__(cube) same;
    __typeof__(int[counted(n)]) one, other;
    SHOW(sizeof same + sizeof one + sizeof other);
    SHOW(sizeof *(Row *){b} + sizeof *(char(*)[counted(5)]){0});
    static int(*lasting)[n];
    SHOW(sizeof *lasting);
    enum { FIXED = sizeof(int(*)[n]) };
    SHOW(FIXED);
}

static void pointers(int n, ...) {
    int grid[5][n], (*p)[n] = grid, (*fixed)[3] = grid;
    for (int i = 0; i < 5 * n; i++) grid[i / n][i % n] = i;
    SHOW(**++p);
    SHOW(**p++);
    SHOW((*(p += 2))[1]);
    SHOW((p -= 1)[-2][2]);
    SHOW(p - grid);
    SHOW(grid - p--);
    SHOW(**(1 + p) + **(p - 2));
    SHOW((char *)(&grid + 1) - (char *)grid);
    SHOW((n ? p : fixed)[1][1]);
    SHOW(((int(*)[n + 2])grid)[2][1]);
    va_list list;
    va_start(list, n);
    SHOW(va_arg(list, char(*)[n])[1][1]);
    va_end(list);
}

static void aligned(int n) {
    char odd[n];
    _Alignas(128) char wide[n];
    struct { char c; long l; } pairs[n];
    for (int i = 0; i < n; i++) odd[i] = 1, wide[i] = 2, pairs[i].c = 3, pairs[i].l = -1;
    SHOW((unsigned long)wide % 128 + odd[0] + wide[n - 1] + pairs[n - 1].c);
}

int main(void) {
    matrices(3);
    SHOW(parameters(4, 0, 0));
    sizes(5);
    pointers(3, "abcdef");
    for (int n = 1; n < 200; n += 66) aligned(n);
}
