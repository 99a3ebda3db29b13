// Assigning a struct copies its pointer, not its string, and both copies are freed.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct book {
    char *title;
    int year;
};

int main(void) {
    struct book first = {malloc(16), 1978};
    strcpy(first.title, "The C Book");
    struct book second = first;
#ifdef FIXED
    second.title = malloc(16);
    strcpy(second.title, first.title);
#endif
    second.year = 1988;
    printf("%s %d, %s %d\n", first.title, first.year, second.title, second.year);
    free(first.title);
    free(second.title); // fault: double-free
    return 0;
}
