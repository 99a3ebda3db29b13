// %s has no width, so a long word overruns the buffer.
#include <stdio.h>

int main(void) {
    const char *line = "42 Wolverhampton";
    char town[8];
    int number;
#ifdef FIXED
    int fields = sscanf(line, "%d %7s", &number, town);
#else
    int fields = sscanf(line, "%d %s", &number, town); // fault: out-of-bounds
#endif
    if (fields == 2)
        printf("route %d goes to %s\n", number, town);
    return 0;
}
