// A function returns a pointer into a string that it built in a local array.
#include <stdio.h>

static char *to_decimal(unsigned n) {
#ifdef FIXED
    static char buffer[12];
#else
    char buffer[12];
#endif
    char *p = buffer + 11;
    *p = '\0';
    do {
        *--p = (char)('0' + n % 10);
        n /= 10;
    } while (n > 0);
    return p;
}

int main(void) {
    char *text = to_decimal(2048);
    printf("the number is %s\n", text); // fault: use-after-return
    return 0;
}
