/* Signals, and abort, which is death by one. */
#include "../internal.h"
#include <signal.h>
#include <stdlib.h>

enum { SA_RESTART = 0x10000000, SIG_UNBLOCK = 1 };

typedef void (*handler)(int);

struct kernel_action {
    handler function;
    unsigned long flags, mask;
    unsigned long spare; /* QEMU 7.2 reads and writes one word more than Linux does. */
};

static handler install(int number, handler function) {
    struct kernel_action action = {.function = function, .flags = SA_RESTART}, old;
    if (SYSTEM_CALL(SYS_RT_SIGACTION, number, &action, &old, sizeof old.mask) < 0) return SIG_ERR;
    return old.function;
}

static int send(int number) { return SYSTEM_CALL(SYS_KILL, __mcc_syscall(SYS_GETPID), number); }

void __mcc_abort(void) {
    unsigned long mask = 1UL << (SIGABRT - 1);
    __mcc_syscall(SYS_RT_SIGPROCMASK, SIG_UNBLOCK, &mask, NULL, sizeof mask);
    send(SIGABRT);
    /* The signal was ignored, or its handler returned. */
    install(SIGABRT, SIG_DFL);
    send(SIGABRT);
    _Exit(128 + SIGABRT);
}

PUBLIC handler signal(int number, handler function) { return install(number, function); }
PUBLIC int raise(int number) { return send(number); }
PUBLIC void abort(void) { __mcc_abort(); }
