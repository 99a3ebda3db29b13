// strncpy fills the whole buffer and so leaves no terminator for strlen to find.
#include <stdio.h>
#include <string.h>

int main(void) {
    const char *title = "Introduction to Programming";
    char label[12];
    strncpy(label, title, sizeof label);
#ifdef FIXED
    label[sizeof label - 1] = '\0';
#endif
    size_t length = strlen(label); // fault: out-of-bounds
    printf("the label has %zu characters\n", length);
    return 0;
}
