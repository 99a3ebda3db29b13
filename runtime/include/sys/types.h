/* The POSIX system data types. */
#ifndef _MCC_SYS_TYPES_H
#define _MCC_SYS_TYPES_H

#include <bits/common.h>

typedef long ssize_t;
typedef long off_t;
typedef long time_t;
typedef long clock_t;
typedef long suseconds_t;
typedef int clockid_t;
typedef int pid_t;
typedef int blksize_t;
typedef long blkcnt_t;
typedef unsigned mode_t;
typedef unsigned nlink_t;
typedef unsigned uid_t;
typedef unsigned gid_t;
typedef unsigned long dev_t;
typedef unsigned long ino_t;

#endif
