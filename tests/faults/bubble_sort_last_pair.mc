// The inner loop of a bubble sort compares the last element with the one after it.
#include <stdio.h>

static void sort(int *a, int n) {
    for (int pass = 0; pass < n - 1; pass++) {
#ifdef FIXED
        for (int j = 0; j < n - pass - 1; j++) {
#else
        for (int j = 0; j < n - pass; j++) {
#endif
            if (a[j] > a[j + 1]) { // fault: out-of-bounds
                int held = a[j];
                a[j] = a[j + 1];
                a[j + 1] = held;
            }
        }
    }
}

int main(void) {
    int values[] = {29, 10, 14, 37, 13, 5};
    sort(values, 6);
    for (int i = 0; i < 6; i++)
        printf("%d\n", values[i]);
    return 0;
}
