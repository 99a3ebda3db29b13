/* Functions to call when the program ends, latest first. */
#include "../internal.h"
#include <stdlib.h>

extern void (*__mcc_run_exit_handlers)(void);

struct handler {
    void (*function)(void);
    struct handler *next;
};

static struct handler *exit_handlers, *quick_exit_handlers;

static int add(struct handler **list, void (*function)(void)) {
    struct handler *handler = __mcc_allocate(sizeof *handler);
    if (!handler) return -1;
    *handler = (struct handler){function, *list};
    *list = handler;
    return 0;
}

/* A handler leaves the list before it runs, because it may register another. */
static void run(struct handler **list) {
    while (*list) {
        struct handler *handler = *list;
        *list = handler->next;
        handler->function();
    }
}

static void run_exit_handlers(void) { run(&exit_handlers); }

PUBLIC int atexit(void (*function)(void)) {
    __mcc_run_exit_handlers = run_exit_handlers;
    return add(&exit_handlers, function);
}

PUBLIC int at_quick_exit(void (*function)(void)) { return add(&quick_exit_handlers, function); }

PUBLIC void quick_exit(int status) {
    run(&quick_exit_handlers);
    _Exit(status);
}
