// A file's mode and times, a directory's descriptor, and a shared mapping.
#define _DEFAULT_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

int main(void) {
    const char *name = "file_attributes.tmp";
    struct stat status;

    mkdir(name, 0700);
    stat(name, &status);
    printf("mkdir %o\n", status.st_mode & 0777);
    printf("O_DIRECTORY %d\n", open(name, O_RDONLY | O_DIRECTORY) >= 0);
    rmdir(name);

    int file = open(name, O_RDWR | O_CREAT, 0600);
    write(file, "abc", 3);
    printf("X_OK %d\n", access(name, X_OK));
    utimes(name, (struct timeval[]){{100, 0}, {200, 7}});
    stat(name, &status);
    printf("times %ld %ld %ld\n", status.st_atime, status.st_mtime, status.st_mtim.tv_nsec);
    printf("shared map %d\n", mmap(0, 3, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) != MAP_FAILED);
    unlink(name);
}
