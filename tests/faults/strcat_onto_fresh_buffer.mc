// strcat looks for the end of a buffer that has never held a string.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    const char *words[] = {"red ", "green ", "blue"};
    char *sentence = malloc(64);
#ifdef FIXED
    sentence[0] = '\0';
#endif
    for (int i = 0; i < 3; i++)
        strcat(sentence, words[i]); // fault: uninitialised
    puts(sentence);
    free(sentence);
    return 0;
}
