// A string literal is reversed in place.
#include <stdio.h>
#include <string.h>

static void reverse(char *text) {
    for (int i = 0, j = (int)strlen(text) - 1; i < j; i++, j--) {
        char held = text[i];
        text[i] = text[j]; // fault: read-only
        text[j] = held;
    }
}

int main(void) {
#ifdef FIXED
    char word[] = "stressed";
#else
    char *word = "stressed";
#endif
    reverse(word);
    puts(word);
    return 0;
}
