// sprintf appends to a string by reading from the buffer that it is writing.
#include <stdio.h>
#include <string.h>

int main(void) {
    char line[64] = "squares:";
    for (int i = 1; i <= 4; i++) {
#ifdef FIXED
        sprintf(line + strlen(line), " %d", i * i);
#else
        sprintf(line, "%s %d", line, i * i); // fault: overlap
#endif
    }
    puts(line);
    return 0;
}
