// A double is printed with %d.
#include <stdio.h>

static double to_fahrenheit(double celsius) {
    return celsius * 9 / 5 + 32;
}

int main(void) {
    for (int celsius = 0; celsius <= 40; celsius += 20) {
#ifdef FIXED
        printf("%d C is %.0f F\n", celsius, to_fahrenheit(celsius));
#else
        printf("%d C is %d F\n", celsius, to_fahrenheit(celsius)); // fault: format
#endif
    }
    return 0;
}
