// The pointer is moved past the leading spaces, and then given to free.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char *text = malloc(32);
    strcpy(text, "   indented");
#ifdef FIXED
    char *start = text;
#endif
    while (*text == ' ')
        text++;
    puts(text);
#ifdef FIXED
    free(start);
#else
    free(text); // fault: invalid-free
#endif
    return 0;
}
