/* The life of a process: from the entry point to main, and from exit to the kernel. */
#include "../internal.h"
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **arguments, char **environment);

PUBLIC char **environ;
void (*__mcc_flush_at_exit)(void);
/* Set by atexit, so that a program that registers nothing carries no list. */
void (*__mcc_run_exit_handlers)(void);

typedef void (*constructor)(int count, char **arguments, char **environment);
typedef void (*destructor)(void);

/* The linker gathers these lists from all the objects, in order of priority. It puts
 * .init_array straight after .preinit_array, so one loop runs both. */
extern const constructor __preinit_array_start[], __init_array_end[];
extern const destructor __fini_array_start[], __fini_array_end[];

OUT_OF_LINE void construct(int count, char **arguments) {
    for (const constructor *next = __preinit_array_start; next < __init_array_end; next++)
        (*next)(count, arguments, environ);
}

OUT_OF_LINE void destruct(void) {
    /* A destructor may call exit or atexit, so each leaves the list before it runs. */
    static const destructor *remaining = __fini_array_end;
    while (remaining > __fini_array_start) (*--remaining)();
    if (__mcc_run_exit_handlers) __mcc_run_exit_handlers();
}

static _Noreturn void terminate(int status) {
    for (;;) __mcc_syscall(SYS_EXIT_GROUP, status);
}

_Noreturn void __mcc_start(long *stack) {
    int count = stack[0];
    char **arguments = (char **)(stack + 1);
    environ = arguments + count + 1;
    if (&__preinit_array_start[0] < &__init_array_end[0]) construct(count, arguments);
    __mcc_exit(main(count, arguments, environ));
}

void __mcc_exit(int status) {
    if (__mcc_run_exit_handlers) __mcc_run_exit_handlers();
    if (&__fini_array_start[0] < &__fini_array_end[0]) destruct();
    if (__mcc_flush_at_exit) __mcc_flush_at_exit();
    terminate(status);
}

PUBLIC void exit(int status) { __mcc_exit(status); }
PUBLIC void _Exit(int status) { terminate(status); }
PUBLIC void _exit(int status) { terminate(status); }
