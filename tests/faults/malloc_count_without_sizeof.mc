// malloc is given the number of elements, not the number of bytes.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int n = 12;
#ifdef FIXED
    int *squares = malloc(n * sizeof *squares);
#else
    int *squares = malloc(n);
#endif
    for (int i = 0; i < n; i++)
        squares[i] = i * i; // fault: out-of-bounds
    printf("%d\n", squares[n - 1]);
    free(squares);
    return 0;
}
