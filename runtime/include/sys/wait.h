/* Reading the status that `system` and `pclose` give (POSIX). */
#ifndef _MCC_SYS_WAIT_H
#define _MCC_SYS_WAIT_H

#include <sys/types.h>

#define WEXITSTATUS(status) ((status) >> 8 & 0xff)
#define WTERMSIG(status) ((status) & 0x7f)
#define WIFEXITED(status) (WTERMSIG(status) == 0)
/* A low part of 0 is an exit, and one of 0x7f a stop. */
#define WIFSIGNALED(status) ((unsigned)WTERMSIG(status) - 1 < 0x7e)

#endif
