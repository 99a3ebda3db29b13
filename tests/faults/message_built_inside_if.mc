// A pointer to an array declared inside an if is used after the block has ended.
#include <stdio.h>

int main(void) {
    int errors = 3;
    const char *message = "no errors";
#ifdef FIXED
    char text[32];
    if (errors > 0) {
#else
    if (errors > 0) {
        char text[32];
#endif
        snprintf(text, sizeof text, "%d errors", errors);
        message = text;
    }
    puts(message); // fault: use-after-scope
    return 0;
}
