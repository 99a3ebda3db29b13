/* The life of a process: from the entry point to main, and from exit to the kernel. */
#include "../internal.h"
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **arguments, char **environment);

PUBLIC char **environ;
void (*__mcc_flush_at_exit)(void);
/* Set by atexit, so that a program that registers nothing carries no list. */
void (*__mcc_run_exit_handlers)(void);

static _Noreturn void terminate(int status) {
    for (;;) __mcc_syscall(SYS_EXIT_GROUP, status);
}

_Noreturn void __mcc_start(long *stack) {
    int count = stack[0];
    char **arguments = (char **)(stack + 1);
    environ = arguments + count + 1;
    __mcc_exit(main(count, arguments, environ));
}

void __mcc_exit(int status) {
    if (__mcc_run_exit_handlers) __mcc_run_exit_handlers();
    if (__mcc_flush_at_exit) __mcc_flush_at_exit();
    terminate(status);
}

PUBLIC void exit(int status) { __mcc_exit(status); }
PUBLIC void _Exit(int status) { terminate(status); }
PUBLIC void _exit(int status) { terminate(status); }
