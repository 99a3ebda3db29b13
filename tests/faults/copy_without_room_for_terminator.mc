// The copy of a string gets strlen bytes, which leaves none for the terminator.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *duplicate(const char *text) {
#ifdef FIXED
    char *copy = malloc(strlen(text) + 1);
#else
    char *copy = malloc(strlen(text));
#endif
    strcpy(copy, text); // fault: out-of-bounds
    return copy;
}

int main(void) {
    char *name = duplicate("Margaret");
    printf("Hello, %s!\n", name);
    free(name);
    return 0;
}
