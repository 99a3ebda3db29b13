/* Arguments, the environment, exit handlers, the final flush and the exit status. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern char **environ;

static void late(void) { printf("registered while exiting; no newline"); }

static void first(void) {
    puts("registered first");
    atexit(late);
}

static void counted(void) {
    static int calls;
    if (++calls == 100) puts("ran 100 times");
}

int main(int count, char **arguments, char **environment) {
    for (int i = 1; i < count; i++) puts(arguments[i]);
    printf("%d %d\n", arguments[count] == NULL, environment == environ);
    environ = (char *[]){"NAMES=no", "NAME=a=b", "EMPTY=", NULL};
    printf("[%s] [%s] %d\n", getenv("NAME"), getenv("EMPTY"), getenv("NAM") == NULL);
    environ = environment;
    atexit(first);
    for (int i = 0; i < 100; i++) atexit(counted);
    return 42;
}
