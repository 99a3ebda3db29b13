// The flag is set when a divisor turns up, and never when there is none.
#include <stdio.h>

int main(void) {
    int n = 29;
#ifdef FIXED
    int composite = 0;
#else
    int composite;
#endif
    for (int divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0)
            composite = 1;
    if (composite) // fault: uninitialised
        printf("%d is not prime\n", n);
    else
        printf("%d is prime\n", n);
    return 0;
}
