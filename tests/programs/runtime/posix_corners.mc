// Corners of POSIX in which a library can go wrong without failing.
#define _DEFAULT_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int main(void) {
    const char *name = "posix_corners.tmp";
    char text[99] = "";

    FILE *file = fopen(name, "w");
    fputs("abc", file);
    fclose(file);
    file = freopen(NULL, "w", fopen(name, "r"));
    fputs("new", file);
    printf("fclose after freopen %d\n", fclose(file));
    printf("contents %s\n", fgets(text, 9, fopen(name, "r")));

    isatty(99);
    printf("isatty errno %d\n", errno);
    printf("fdopen wrong mode %d\n", !fdopen(open(name, O_RDONLY), "w"));
    remove(name);

    void *pointer = text;
    sprintf(text, "%p", NULL);
    printf("%%p round trip %d\n", sscanf(text, "%p", &pointer) == 1 && !pointer);

    struct tm date = {.tm_year = 125, .tm_mday = 5};
    strftime(text, sizeof text, "%6Y|%s|%-d", &date);
    puts(text);
    printf("%%m %d\n", snprintf(text, sizeof text, "%m") > 0);
    puts(strerror(ECONNREFUSED));
}
