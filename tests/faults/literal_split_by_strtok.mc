// strtok writes terminators into its argument, which is a string literal.
#include <stdio.h>
#include <string.h>

int main(void) {
#ifdef FIXED
    char colours[] = "red,green,blue";
#else
    char *colours = "red,green,blue";
#endif
    char *colour = strtok(colours, ","); // fault: read-only
    while (colour != NULL) {
        puts(colour);
        colour = strtok(NULL, ",");
    }
    return 0;
}
