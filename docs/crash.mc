// Prints the longest word of a sentence. It has two faults, and may seem to work.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *duplicate(const char *word) {
#ifdef ROOM
    char *copy = malloc(strlen(word) + 1);
#else
    char *copy = malloc(strlen(word));
#endif
    return strcpy(copy, word);
}

int main(void) {
    char sentence[] = "colouring graphs takes patience";
    char *longest = duplicate("none");
    for (char *word = strtok(sentence, " "); word; word = strtok(NULL, " "))
        if (strlen(word) > strlen(longest)) longest = duplicate(word);
    printf("%s\n", longest);
    free(longest);
}
