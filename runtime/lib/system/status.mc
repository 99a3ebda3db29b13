/* The status of files: reading it, and changing modes, owners and times. */
#include "../internal.h"
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

enum { AT_SYMLINK_NOFOLLOW = 0x100 };

PUBLIC int stat(const char *path, struct stat *status) {
    return SYSTEM_CALL(SYS_FSTATAT, AT_FDCWD, path, status, 0);
}

PUBLIC int lstat(const char *path, struct stat *status) {
    return SYSTEM_CALL(SYS_FSTATAT, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

PUBLIC int fstat(int descriptor, struct stat *status) {
    return SYSTEM_CALL(SYS_FSTAT, descriptor, status);
}

PUBLIC int chmod(const char *path, mode_t mode) {
    return SYSTEM_CALL(SYS_FCHMODAT, AT_FDCWD, path, mode);
}

PUBLIC int fchmod(int descriptor, mode_t mode) { return SYSTEM_CALL(SYS_FCHMOD, descriptor, mode); }

PUBLIC int fchown(int descriptor, uid_t owner, gid_t group) {
    return SYSTEM_CALL(SYS_FCHOWN, descriptor, owner, group);
}

/* Without times, both become the present. */
static int set_times(const char *path, const struct timespec *times) {
    return SYSTEM_CALL(SYS_UTIMENSAT, AT_FDCWD, path, times, 0);
}

PUBLIC int utime(const char *path, const struct utimbuf *times) {
    if (!times) return set_times(path, NULL);
    return set_times(path, (struct timespec[]){{times->actime}, {times->modtime}});
}

PUBLIC int utimes(const char *path, const struct timeval times[2]) {
    if (!times) return set_times(path, NULL);
    struct timespec exact[2];
    for (int i = 0; i < 2; i++) exact[i] = (struct timespec){times[i].tv_sec, times[i].tv_usec * 1000};
    return set_times(path, exact);
}
