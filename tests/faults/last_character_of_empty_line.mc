// Stripping a newline looks at line[length - 1] even when the line is empty.
#include <stdio.h>
#include <string.h>

static void strip_newline(char *line) {
    int length = (int)strlen(line);
#ifdef FIXED
    if (length > 0 && line[length - 1] == '\n')
#else
    if (line[length - 1] == '\n') // fault: out-of-bounds
#endif
        line[length - 1] = '\0';
}

int main(void) {
    char first[16] = "apples\n";
    char second[16] = "";
    strip_newline(first);
    strip_newline(second);
    printf("[%s] [%s]\n", first, second);
    return 0;
}
