/* The processor time of the process (POSIX), in hundredths of a second. */
#ifndef _MCC_SYS_TIMES_H
#define _MCC_SYS_TIMES_H

#include <sys/types.h>

struct tms {
    clock_t tms_utime, tms_stime, tms_cutime, tms_cstime;
};

clock_t times(struct tms *);

#endif
