// The search for divisors starts at 0, and takes a remainder by it.
#include <stdio.h>

static int is_perfect(int n) {
    int sum = 0;
#ifdef FIXED
    for (int i = 1; i < n; i++)
#else
    for (int i = 0; i < n; i++)
#endif
        if (n % i == 0) // fault: division-by-zero
            sum += i;
    return sum == n;
}

int main(void) {
    printf("28 is %s\n", is_perfect(28) ? "perfect" : "not perfect");
    return 0;
}
