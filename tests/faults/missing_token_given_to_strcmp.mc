// The command has no second word, so strtok returns NULL, which goes to strcmp.
#include <stdio.h>
#include <string.h>

int main(void) {
    char command[] = "go";
    char *verb = strtok(command, " ");
    char *direction = strtok(NULL, " ");
#ifdef FIXED
    if (direction != NULL && strcmp(direction, "north") == 0)
#else
    if (strcmp(direction, "north") == 0) // fault: null-pointer
#endif
        puts("You enter the forest.");
    else
        printf("%s where?\n", verb);
    return 0;
}
