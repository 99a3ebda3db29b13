// The largest value so far is compared before it has been given one.
#include <stdio.h>

static int largest(const int *values, int count) {
#ifdef FIXED
    int best = values[0];
#else
    int best;
#endif
    for (int i = 0; i < count; i++)
        if (values[i] > best) // fault: uninitialised
            best = values[i];
    return best;
}

int main(void) {
    int temperatures[] = {12, 19, 7, 23, 15};
    printf("%d\n", largest(temperatures, 5));
    return 0;
}
