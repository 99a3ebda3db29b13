// strtok returns a pointer into the line, which is freed before the token is printed.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    const char *record = "Hopper,Grace,1906";
    char *line = malloc(strlen(record) + 1);
    strcpy(line, record);
    char *surname = strtok(line, ",");
#ifdef FIXED
    printf("surname: %s\n", surname);
    free(line);
#else
    free(line);
    printf("surname: %s\n", surname); // fault: use-after-free
#endif
    return 0;
}
