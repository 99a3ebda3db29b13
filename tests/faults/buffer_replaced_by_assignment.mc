// A string is assigned with = instead of copied, which loses the only pointer to the buffer.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char *city = malloc(20); // fault: leak
#ifdef FIXED
    strcpy(city, "Lisbon");
    printf("Welcome to %s\n", city);
    free(city);
#else
    city = "Lisbon";
    printf("Welcome to %s\n", city);
#endif
    return 0;
}
