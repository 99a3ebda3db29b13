// An array sized by its initialiser has no room for what strcat appends.
#include <stdio.h>
#include <string.h>

int main(void) {
#ifdef FIXED
    char greeting[32] = "Good morning, ";
#else
    char greeting[] = "Good morning, ";
#endif
    const char *name = "Dennis";
    strcat(greeting, name); // fault: out-of-bounds
    puts(greeting);
    return 0;
}
