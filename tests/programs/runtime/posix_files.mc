/* POSIX's calls on files, directories and mappings, in a directory of the test's own. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

#define SHOW(call) (errno = 0, show(#call, (long)(call)))

static void show(const char *call, long result) {
    printf("%s = %ld%s%s\n", call, result, result < 0 ? ", " : "", result < 0 ? strerror(errno) : "");
}

static void files(void) {
    struct stat status, other;
    char text[8] = "";
    int file = open("data", O_RDWR | O_CREAT, S_IRUSR | S_IWUSR);
    SHOW(pwrite(file, "hello", 5, 10));
    SHOW(pread(file, text, 7, 11));
    SHOW(strcmp(text, "ello"));
    SHOW(ftruncate(file, 12) | fsync(file) | fdatasync(file));
    SHOW(fchmod(file, 0640) | fstat(file, &status));
    printf("%ld %o %d\n", status.st_size, status.st_mode, S_ISREG(status.st_mode));
    SHOW(fchown(file, geteuid(), getegid()));
    SHOW(chmod("data", 0604) | utime("data", &(struct utimbuf){1000, 2000}) | stat("data", &other));
    printf("%o %ld %d\n", other.st_mode, other.st_mtime, other.st_ino == status.st_ino);
    SHOW(utimes("data", (struct timeval[]){{5, 0}, {77, 0}}) | lstat("data", &other));
    SHOW(other.st_mtime);
    SHOW(stat(".", &other) || other.st_ino == status.st_ino || !S_ISDIR(other.st_mode));
    SHOW(stat("missing", &other));
    SHOW(readlink("data", text, sizeof text));
    SHOW(ioctl(file, 0x5401, text));

    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    SHOW(fcntl(file, F_SETLK, &lock));
    SHOW(fcntl(file, F_GETLK, &lock) || lock.l_type != F_UNLCK);
    SHOW(fcntl(file, F_GETFL) & O_ACCMODE);
    const char *view = mmap(NULL, 12, PROT_READ, MAP_PRIVATE, file, 0);
    SHOW(view[11] == 'e' && munmap((void *)view, 12) == 0);
    SHOW(close(file) | unlink("data"));
}

static void memory(void) {
    long page = sysconf(_SC_PAGESIZE);
    char *block = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    block[5] = 42;
    block = mremap(block, page, 64 * page, MREMAP_MAYMOVE);
    SHOW(block[5] + block[63 * page] + mprotect(block, page, PROT_READ));
    SHOW(mmap(NULL, 0, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    printf("%ld %d %ld\n", page, getpagesize(), sysconf(_SC_CLK_TCK));
    SHOW(sysconf(-5));
}

int main(void) {
    char name[] = "/tmp/posix-XXXXXX", small[4];
    SHOW(mkstemp(strcpy(small, "XX")));
    SHOW(close(mkstemp(name)) | unlink(name) | mkdir(name, 0700));
    SHOW(mkdir(name, 0700));
    SHOW(chdir(name));
    char *here = getcwd(NULL, 0);
    SHOW(strcmp(strrchr(here, '/'), strrchr(name, '/')));
    SHOW(getcwd(small, sizeof small) ? 0 : -1);
    files();
    SHOW(chdir("..") | rmdir(name));
    memory();

    struct tm date;
    struct tms used;
    SHOW(gmtime_r(&(time_t){86400 * 365}, &date)->tm_year);
    SHOW(localtime_r(&(time_t){86400 * 560}, &date)->tm_mon);
    SHOW(times(&used) != -1 && getuid() == geteuid() && getgid() == getegid());
    return 0;
}
