// The buffer holds the ten characters of a date but not the terminator that sprintf adds.
#include <stdio.h>

static void print_date(int year, int month, int day) {
#ifdef FIXED
    char text[11];
#else
    char text[10];
#endif
    sprintf(text, "%04d-%02d-%02d", year, month, day); // fault: out-of-bounds
    puts(text);
}

int main(void) {
    print_date(1969, 7, 20);
    return 0;
}
