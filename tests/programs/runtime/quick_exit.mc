/* quick_exit runs its own handlers, and neither runs exit's nor flushes. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void quick(void) { write(STDOUT_FILENO, "quick\n", 6); }
static void normal(void) { write(STDOUT_FILENO, "normal\n", 7); }

int main(void) {
    atexit(normal);
    at_quick_exit(quick);
    printf("never flushed");
    quick_exit(7);
}
