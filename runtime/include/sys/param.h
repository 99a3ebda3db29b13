/* Customary limits and macros (BSD). */
#ifndef _MCC_SYS_PARAM_H
#define _MCC_SYS_PARAM_H

#include <endian.h>
#include <limits.h>
#include <sys/types.h>

#define NBBY 8
#define MAXPATHLEN 4096
#define MAXHOSTNAMELEN 64
#define MAXSYMLINKS 20

#define MIN(a, b) (((a) < (b)) ? (a) : (b))
#define MAX(a, b) (((a) > (b)) ? (a) : (b))
#define howmany(x, y) (((x) + ((y) - 1)) / (y))
#define roundup(x, y) (howmany(x, y) * (y))
#define powerof2(x) ((((x) - 1) & (x)) == 0)

#endif
