// The product of two matrices is accumulated into an array that was never cleared.
#include <stdio.h>

int main(void) {
    double a[2][2] = {{1, 2}, {3, 4}}, b[2][2] = {{5, 6}, {7, 8}};
#ifdef FIXED
    double product[2][2] = {{0}};
#else
    double product[2][2];
#endif
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            for (int k = 0; k < 2; k++)
                product[i][j] += a[i][k] * b[k][j];
    for (int i = 0; i < 2; i++)
        printf("%g %g\n", product[i][0], product[i][1]); // fault: uninitialised
    return 0;
}
