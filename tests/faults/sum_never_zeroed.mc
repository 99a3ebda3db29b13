// The running total is never set to zero.
#include <stdio.h>

int main(void) {
    double prices[] = {2.50, 4.25, 1.75, 9.00};
#ifdef FIXED
    double total = 0;
#else
    double total;
#endif
    for (int i = 0; i < 4; i++)
        total += prices[i];
    printf("total %.2f\n", total); // fault: uninitialised
    return 0;
}
