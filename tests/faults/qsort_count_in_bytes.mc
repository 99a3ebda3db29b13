// qsort is given the size of the array in bytes where it wants the number of elements.
#include <stdio.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right) {
    int a = *(const int *)left, b = *(const int *)right;
    return (a > b) - (a < b);
}

int main(void) {
    int ages[] = {34, 19, 52, 27, 41};
#ifdef FIXED
    qsort(ages, sizeof ages / sizeof ages[0], sizeof ages[0], ascending);
#else
    qsort(ages, sizeof ages, sizeof ages[0], ascending); // fault: out-of-bounds
#endif
    printf("youngest %d, oldest %d\n", ages[0], ages[4]);
    return 0;
}
