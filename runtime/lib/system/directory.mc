/* Directories and links. */
#include "../internal.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_PATH = 4096 };

PUBLIC int mkdir(const char *path, mode_t mode) {
    return SYSTEM_CALL(SYS_MKDIRAT, AT_FDCWD, path, mode);
}

PUBLIC int rmdir(const char *path) {
    return SYSTEM_CALL(SYS_UNLINKAT, AT_FDCWD, path, AT_REMOVEDIR);
}

PUBLIC int chdir(const char *path) { return SYSTEM_CALL(SYS_CHDIR, path); }

/* As in glibc, a null buffer asks for one from `malloc`. */
PUBLIC char *getcwd(char *buffer, size_t size) {
    if (buffer) return SYSTEM_CALL(SYS_GETCWD, buffer, size) < 0 ? NULL : buffer;
    char path[LONGEST_PATH];
    long length = SYSTEM_CALL(SYS_GETCWD, path, size ? smaller(size, sizeof path) : sizeof path);
    buffer = length < 0 ? NULL : malloc(size ? size : (size_t)length);
    return buffer ? memcpy(buffer, path, length) : NULL;
}

PUBLIC ssize_t readlink(const char *path, char *buffer, size_t size) {
    return SYSTEM_CALL(SYS_READLINKAT, AT_FDCWD, path, buffer, size);
}
