/* Matrix multiplication in two ways. The plain inner loop is one chain of dependent additions. The
 * blocked one keeps sixteen independent sums, which hides the latency but takes 24 registers. */
#include <stdio.h>

enum { N = 80, BLOCK = 4 };

typedef double matrix[N][N];

static void multiply_plain(matrix product, matrix a, matrix b) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            double sum = 0;
            for (int k = 0; k < N; k++) sum += a[i][k] * b[k][j];
            product[i][j] = sum;
        }
}

struct strip {
    double first, second, third, fourth;
};

static inline void accumulate(struct strip *sums, double factor, const double *row) {
    sums->first += factor * row[0];
    sums->second += factor * row[1];
    sums->third += factor * row[2];
    sums->fourth += factor * row[3];
}

static inline void store(double *row, struct strip sums) {
    row[0] = sums.first, row[1] = sums.second, row[2] = sums.third, row[3] = sums.fourth;
}

static void multiply_blocked(matrix product, matrix a, matrix b) {
    for (int i = 0; i < N; i += BLOCK)
        for (int j = 0; j < N; j += BLOCK) {
            struct strip top = {0}, upper = {0}, lower = {0}, bottom = {0};
            for (int k = 0; k < N; k++) {
                accumulate(&top, a[i][k], &b[k][j]);
                accumulate(&upper, a[i + 1][k], &b[k][j]);
                accumulate(&lower, a[i + 2][k], &b[k][j]);
                accumulate(&bottom, a[i + 3][k], &b[k][j]);
            }
            store(&product[i][j], top);
            store(&product[i + 1][j], upper);
            store(&product[i + 2][j], lower);
            store(&product[i + 3][j], bottom);
        }
}

static double weighted_sum(matrix m) {
    double sum = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) sum += m[i][j] * (i + 2 * j);
    return sum;
}

int main(void) {
    /* Small integers keep every operation exact. */
    static matrix a, b, c, d;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            a[i][j] = (i * j + 3) % 11 - 5;
            b[i][j] = (i + j * j) % 7 - 3;
        }
    multiply_plain(c, a, b);
    printf("plain    A B:    %.0f\n", weighted_sum(c));
    multiply_blocked(d, a, b);
    printf("blocked  A B:    %.0f\n", weighted_sum(d));
    multiply_blocked(c, d, a);
    printf("blocked  A B A:  %.0f\n", weighted_sum(c));
    return 0;
}
