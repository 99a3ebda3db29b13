/* Facts about the process and its machine. */
#include "../internal.h"
#include <sys/times.h>
#include <unistd.h>

enum { TICKS_A_SECOND = 100 };

PUBLIC uid_t getuid(void) { return __mcc_syscall(SYS_GETUID); }
PUBLIC uid_t geteuid(void) { return __mcc_syscall(SYS_GETEUID); }
PUBLIC gid_t getgid(void) { return __mcc_syscall(SYS_GETGID); }
PUBLIC gid_t getegid(void) { return __mcc_syscall(SYS_GETEGID); }
PUBLIC clock_t times(struct tms *used) { return SYSTEM_CALL(SYS_TIMES, used); }
PUBLIC int getpagesize(void) { return PAGE_BYTES; }

PUBLIC long sysconf(int name) {
    if (name == _SC_PAGESIZE) return PAGE_BYTES;
    if (name == _SC_CLK_TCK) return TICKS_A_SECOND;
    errno = EINVAL;
    return -1;
}
