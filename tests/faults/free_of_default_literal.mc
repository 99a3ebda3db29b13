// A name is a copy on the heap on one path and a string literal on the other, and is freed on both.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *copy_of(const char *text) {
    return strcpy(malloc(strlen(text) + 1), text);
}

static void greet(const char *given) {
#ifdef FIXED
    char *name = copy_of(given[0] ? given : "stranger");
#else
    char *name = given[0] ? copy_of(given) : "stranger";
#endif
    printf("Hello, %s\n", name);
    free(name); // fault: invalid-free
}

int main(void) {
    greet("Ada");
    greet("");
    return 0;
}
