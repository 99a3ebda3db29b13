// A string of binary digits is built without a terminator and printed with %s.
#include <stdio.h>

int main(void) {
    unsigned value = 178;
#ifdef FIXED
    char digits[9] = "";
#else
    char digits[8];
#endif
    for (int i = 0; i < 8; i++)
        digits[i] = (value >> (7 - i) & 1) ? '1' : '0';
    printf("%u is %s in binary\n", value, digits); // fault: out-of-bounds
    return 0;
}
