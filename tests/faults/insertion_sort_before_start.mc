// An insertion sort looks at a[j] before it tests that j is not negative.
#include <stdio.h>

int main(void) {
    int a[] = {8, 3, 5, 1, 9};
    for (int i = 1; i < 5; i++) {
        int key = a[i], j = i - 1;
#ifdef FIXED
        while (j >= 0 && a[j] > key) {
#else
        while (a[j] > key && j >= 0) { // fault: out-of-bounds
#endif
            a[j + 1] = a[j];
            j--;
        }
        a[j + 1] = key;
    }
    for (int i = 0; i < 5; i++)
        printf("%d\n", a[i]);
    return 0;
}
