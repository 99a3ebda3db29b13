// The early return of a palindrome test skips the free of its working copy.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int is_palindrome(const char *word) {
    size_t length = strlen(word);
    char *reversed = calloc(length + 1, 1); // fault: leak
    for (size_t i = 0; i < length; i++)
        reversed[i] = word[length - 1 - i];
    if (strcmp(word, reversed) != 0) {
#ifdef FIXED
        free(reversed);
#endif
        return 0;
    }
    free(reversed);
    return 1;
}

int main(void) {
    printf("%d\n", is_palindrome("lever"));
    printf("%d\n", is_palindrome("level"));
    return 0;
}
