/* The time of day, in microseconds (POSIX). */
#ifndef _MCC_SYS_TIME_H
#define _MCC_SYS_TIME_H

#include <sys/types.h>

struct timeval {
    time_t tv_sec;
    suseconds_t tv_usec;
};

int gettimeofday(struct timeval *, void *);
int utimes(const char *, const struct timeval[2]);

#endif
