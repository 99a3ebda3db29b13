// 13! does not fit in an int.
#include <stdio.h>

#ifdef FIXED
typedef long long number;
#else
typedef int number;
#endif

static number factorial(int n) {
    if (n <= 1)
        return 1;
    return n * factorial(n - 1); // fault: overflow
}

int main(void) {
    for (int n = 10; n <= 15; n++)
        printf("%d! = %lld\n", n, (long long)factorial(n));
    return 0;
}
