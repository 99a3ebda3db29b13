/* The functions of <libgen.h>. */
#include "words.h"
#include <libgen.h>

/* The length of the first `length` bytes of `path` without their final slashes. */
static size_t without_slashes(const char *path, size_t length) {
    while (length && path[length - 1] == '/') length--;
    return length;
}

static size_t without_last_name(const char *path, size_t length) {
    while (length && path[length - 1] != '/') length--;
    return length;
}

PUBLIC char *basename(char *path) {
    if (!path || !*path) return ".";
    size_t end = without_slashes(path, strlen(path));
    if (!end) return "/";
    /* A string literal may be passed if it needs no change. */
    if (path[end]) path[end] = '\0';
    return path + without_last_name(path, end);
}

PUBLIC char *dirname(char *path) {
    if (!path || !*path) return ".";
    size_t length = strlen(path), end = without_slashes(path, length);
    size_t name = end ? without_last_name(path, end) : length;
    if (!name) return ".";
    end = without_slashes(path, name);
    /* POSIX lets exactly two leading slashes have a meaning of their own, and glibc keeps them. */
    if (!end) return name == 2 ? "//" : "/";
    path[end] = '\0';
    return path;
}
