/* Setting the times of a file (POSIX). */
#ifndef _MCC_UTIME_H
#define _MCC_UTIME_H

#include <sys/types.h>

struct utimbuf {
    time_t actime, modtime;
};

int utime(const char *, const struct utimbuf *);

#endif
