/* Calls on a few names and descriptors, right and wrong: each result and errno, and the files' status. */
#include "cases.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

/* The descriptors that the cases use. Each is closed about half of the time. */
enum { FIRST = 20, DESCRIPTORS = 4 };

static const char *random_name(void) {
    const char *name = ONE_OF("a", "a", "b", "b", "d", "d", "d/a", "a/b", "d/", "");
    printf(" '%s'", name);
    return name;
}

static void report(const char *call, long result) {
    int error = errno;
    printf(" %s %ld", call, result);
    if (result < 0) printf(" errno %d", error);
}

static void show_status(int result, const struct stat *status) {
    report("stat", result);
    if (result == 0) printf(" mode %o", status->st_mode);
    if (result == 0 && S_ISREG(status->st_mode)) printf(" %ld bytes, %d links", status->st_size, (int)status->st_nlink);
}

static void open_as(int descriptor) {
    static const int options[] = {O_CREAT, O_CREAT, O_EXCL, O_TRUNC, O_APPEND, O_NONBLOCK, O_NOFOLLOW, O_CLOEXEC};
    int flags = below(3);
    for (int left = below(4); left > 0; left--) flags |= options[below(COUNT_OF(options))];
    /* Versions of Linux differ on what these two mean together. */
    if (!(flags & O_CREAT) && one_in(4)) flags |= O_DIRECTORY;
    const char *name = random_name();
    int opened = open(name, flags, 0600 | below(0200));
    printf(" %o", flags);
    report("open", opened < 0 ? -1 : 0);
    if (opened < 0) return;
    report("close on exec", fcntl(opened, F_GETFD));
    dup2(opened, descriptor);
    close(opened);
}

static void use_name(void) {
    const char *name = random_name();
    struct stat status;
    switch (below(8)) {
    case 0: report("mkdir", mkdir(name, 0700 | below(0100))); break;
    case 1: report("rmdir", rmdir(name)); break;
    case 2: report("remove", one_in(2) ? remove(name) : unlink(name)); break;
    case 3: report("rename", rename(name, ONE_OF("a", "b", "d", "d/a", "a/b"))); break;
    case 4: report("chmod", chmod(name, 0700 | below(0100) | (one_in(4) ? 01000 : 0))); break;
    case 5: report("access", access(name, below(9))); break;
    case 6: show_status(stat(name, &status), &status); break;
    case 7: {
        struct timeval times[2];
        for (int i = 0; i < 2; i++) {
            times[i].tv_sec = between(-1000, 100000);
            times[i].tv_usec = below(1100000);
        }
        int result = utimes(name, times);
        report("utimes", result);
        if (result == 0 && stat(name, &status) == 0)
            printf(" %ld.%ld %ld.%ld", status.st_atime, status.st_atim.tv_nsec, status.st_mtime, status.st_mtim.tv_nsec);
    }
    }
}

/* Stores through a mapping and writes to the file, and shows what each sees of the other. */
static void use_mapping(int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size < 2) return;
    int sharing = one_in(3) ? MAP_PRIVATE : MAP_SHARED;
    char byte = 0, *map = mmap(NULL, 2, PROT_READ | PROT_WRITE, sharing, descriptor, one_in(8));
    report("mmap", map == MAP_FAILED ? -1 : 0);
    if (map == MAP_FAILED) return;
    map[0] = letter_of("XYZ");
    report("pread", pread(descriptor, &byte, 1, 0));
    report("pwrite", pwrite(descriptor, "w", 1, 1));
    printf(" %d %d", byte, map[1]);
    map[1] = 'm';
    report("munmap", munmap(map, 2));
}

static void use_descriptor(int descriptor) {
    char bytes[16];
    struct stat status;
    bool is_directory = fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode);
    int count = below(sizeof bytes);
    long offset = between(-2, 20), result;
    printf(" %d %d %ld", descriptor, count, offset);
    switch (below(12)) {
    case 0: report("write", write(descriptor, "0123456789abcdef", count)); break;
    case 1: report("pwrite", pwrite(descriptor, "ABCDEFGHIJKLMNOP", count, offset)); break;
    case 2:
    case 3:
        result = one_in(2) ? read(descriptor, bytes, count) : pread(descriptor, bytes, count, offset);
        report("read", result);
        show(bytes, result < 0 ? 0 : result);
        break;
    case 4:
        if (!is_directory) report("lseek", lseek(descriptor, offset, below(3)));
        break;
    case 5: report("ftruncate", ftruncate(descriptor, offset)); break;
    case 6: show_status(fstat(descriptor, &status), &status); break;
    case 7:
        if (one_in(2)) report("set flags", fcntl(descriptor, F_SETFL, count & 1 ? O_APPEND : O_NONBLOCK));
        result = fcntl(descriptor, F_GETFL);
        report("flags", result < 0 ? -1 : result & (O_ACCMODE | O_APPEND | O_NONBLOCK));
        break;
    case 8:
        if (one_in(2)) report("set close on exec", fcntl(descriptor, F_SETFD, count & 1));
        report("close on exec", fcntl(descriptor, F_GETFD));
        break;
    case 9: report("isatty", isatty(descriptor) - 1); break;
    case 10: use_mapping(descriptor); break;
    case 11: report("close", one_in(2) ? close(descriptor) : dup2(FIRST, descriptor)); break;
    }
}

static void one_case(void) {
    int descriptor = FIRST + below(DESCRIPTORS);
    int kind = below(8);
    if (kind < 2) open_as(descriptor);
    else if (kind < 4) use_name();
    else use_descriptor(descriptor);
}
