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
typedef unsigned id_t;
typedef unsigned useconds_t;

/* As in glibc, the signed types of <stdint.h> come too, and BSD's names for the unsigned ones. */
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char u_int8_t;
typedef unsigned short u_int16_t;
typedef unsigned u_int32_t;
typedef unsigned long u_int64_t;

#if defined _DEFAULT_SOURCE || defined _GNU_SOURCE || \
    !(defined __STRICT_ANSI__ || defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE)
typedef unsigned char u_char;
typedef unsigned short u_short, ushort;
typedef unsigned u_int, uint;
typedef unsigned long u_long, ulong;
typedef char *caddr_t;
#endif

#endif
