// The variable-length array is declared while its length is still zero, before the length is read.
#include <stdio.h>

int main(void) {
    int n = 0;
#ifdef FIXED
    sscanf("5", "%d", &n);
    int cubes[n];
#else
    int cubes[n]; // fault: array-size
    sscanf("5", "%d", &n);
#endif
    printf("room for %zu of %d cubes\n", sizeof cubes / sizeof cubes[0], n);
    return 0;
}
