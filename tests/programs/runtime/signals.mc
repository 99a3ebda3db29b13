/* Handlers run and return, and abort kills even when its signal is caught. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static void report(int number) {
    printf("caught %d\n", number);
    fflush(stdout);
}

int main(void) {
    printf("%d\n", signal(SIGUSR1, report) == SIG_DFL);
    raise(SIGUSR1);
    printf("%d\n", signal(SIGUSR1, SIG_IGN) == report);
    raise(SIGUSR1);
    printf("%d\n", signal(SIGKILL, report) == SIG_ERR);
    signal(SIGABRT, report);
    abort();
}
