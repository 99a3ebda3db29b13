/* Linked into gcc's build of each program. It ends a long run with SIGVTALRM,
   by processor time, so that a busy machine does not skip more programs. */
#include <sys/time.h>

__attribute__((constructor)) static void start_watchdog(void) {
    struct itimerval timer = {.it_value = {.tv_usec = 20000}};
    setitimer(ITIMER_VIRTUAL, &timer, 0);
}
