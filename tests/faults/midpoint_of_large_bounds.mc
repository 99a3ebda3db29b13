// A binary search adds its two bounds, and the sum exceeds INT_MAX.
#include <stdio.h>

int main(void) {
    int secret = 1900000000, low = 1, high = 2000000000, guesses = 0;
    while (low < high && guesses < 40) {
#ifdef FIXED
        int middle = low + (high - low) / 2;
#else
        int middle = (low + high) / 2; // fault: overflow
#endif
        if (middle < secret)
            low = middle + 1;
        else
            high = middle;
        guesses++;
    }
    printf("%d after %d guesses\n", low, guesses);
    return 0;
}
