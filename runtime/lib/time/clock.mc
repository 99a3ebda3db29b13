/* Reading the clocks, and waiting. */
#include "../internal.h"
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static int read_clock(clockid_t which, struct timespec *now) {
    return SYSTEM_CALL(SYS_CLOCK_GETTIME, which, now);
}

static int wait_for(const struct timespec *duration, struct timespec *left) {
    return SYSTEM_CALL(SYS_NANOSLEEP, duration, left);
}

PUBLIC clock_t clock(void) {
    struct timespec used;
    if (read_clock(CLOCK_PROCESS_CPUTIME_ID, &used) < 0) return -1;
    return used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / 1000;
}

PUBLIC time_t time(time_t *copy) {
    struct timespec now;
    if (read_clock(CLOCK_REALTIME, &now) < 0) now.tv_sec = -1;
    if (copy) *copy = now.tv_sec;
    return now.tv_sec;
}

PUBLIC int timespec_get(struct timespec *now, int base) {
    return base == TIME_UTC && read_clock(CLOCK_REALTIME, now) == 0 ? base : 0;
}

PUBLIC int gettimeofday(struct timeval *result, void *zone) {
    (void)zone;
    struct timespec now;
    if (read_clock(CLOCK_REALTIME, &now) < 0) return -1;
    if (result) *result = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return 0;
}

PUBLIC int clock_gettime(clockid_t which, struct timespec *now) { return read_clock(which, now); }

PUBLIC double difftime(time_t end, time_t start) {
    return end >= start ? (double)((uint64_t)end - start) : -(double)((uint64_t)start - end);
}

PUBLIC int nanosleep(const struct timespec *duration, struct timespec *left) {
    return wait_for(duration, left);
}

PUBLIC unsigned sleep(unsigned seconds) {
    struct timespec left = {seconds, 0};
    return wait_for(&left, &left) < 0 ? left.tv_sec : 0;
}

PUBLIC int usleep(unsigned microseconds) {
    struct timespec duration = {microseconds / 1000000, microseconds % 1000000 * 1000L};
    return wait_for(&duration, NULL);
}
