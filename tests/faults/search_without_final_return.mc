// The search returns nothing when the value is not in the array, and the caller uses the result.
#include <stdio.h>

static int index_of(const int *values, int count, int wanted) {
    for (int i = 0; i < count; i++)
        if (values[i] == wanted)
            return i;
#ifdef FIXED
    return -1;
#endif
} // fault: missing-return

int main(void) {
    int primes[] = {2, 3, 5, 7, 11};
    printf("7 is at %d\n", index_of(primes, 5, 7));
    printf("9 is at %d\n", index_of(primes, 5, 9));
    return 0;
}
