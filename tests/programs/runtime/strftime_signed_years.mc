// POSIX's + flag pads a year with zeros, and gives it a sign if it is wider than four digits.
// glibc 2.36 lacks the flag, so the expected output follows the standard.
#include <stdio.h>
#include <time.h>

int main(void) {
    int years[] = {27, 270, 1970, 12345};
    for (int i = 0; i < 4; i++) {
        struct tm date = {.tm_year = years[i] - 1900, .tm_mday = 2};
        char text[64];
        strftime(text, sizeof text, "%+4Y %+6Y %+3C%y %+12F", &date);
        puts(text);
    }
}
