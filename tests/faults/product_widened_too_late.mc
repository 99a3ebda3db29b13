// The result is stored in a long, but the multiplication is done in int.
#include <stdio.h>

static long milliseconds_in(int days) {
    int seconds = days * 24 * 60 * 60;
#ifdef FIXED
    long result = seconds * 1000L;
#else
    long result = seconds * 1000; // fault: overflow
#endif
    return result;
}

int main(void) {
    printf("a week: %ld\n", milliseconds_in(7));
    printf("a month: %ld\n", milliseconds_in(30));
    return 0;
}
