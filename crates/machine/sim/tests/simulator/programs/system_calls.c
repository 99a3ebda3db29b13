/* Flags and corners of system calls that only glibc reaches. Each line must be as under QEMU. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SHOW(call) (errno = 0, show(#call, (long)(call)))

static void show(const char *call, long result) { printf("%s: %ld, errno %d\n", call, result, errno); }

static sigjmp_buf resume;

static void report(int number, siginfo_t *about, void *context) {
    int is_sent = about->si_code <= 0;
    printf("signal %d, code %d, from here %d\n", number, about->si_code, is_sent && about->si_pid == getpid());
    if (!is_sent) siglongjmp(resume, 1);
}

static void signals(void) {
    int numbers[] = {SIGSEGV, SIGILL, SIGTRAP, SIGUSR1, SIGUSR2, SIGRTMIN};
    struct sigaction action = {.sa_sigaction = report, .sa_flags = SA_SIGINFO};
    for (int i = 0; i < 6; i++) sigaction(numbers[i], &action, 0);
    if (!sigsetjmp(resume, 1)) *(volatile int *)8;
    if (!sigsetjmp(resume, 1)) *(volatile char *)"constant" = 0;
    if (!sigsetjmp(resume, 1)) __asm__("unimp");
    if (!sigsetjmp(resume, 1)) __asm__("ebreak");
    raise(SIGUSR1);
    kill(getpid(), SIGUSR1);

    /* A real-time signal queues, and ignoring a signal forgets it. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    raise(SIGRTMIN), raise(SIGRTMIN), raise(SIGUSR2);
    signal(SIGUSR2, SIG_IGN);
    sigaction(SIGUSR2, &action, 0);
    sigprocmask(SIG_SETMASK, &before, 0);
}

static void directories(void) {
    struct stat status;
    umask(0);
    SHOW(mkdir("folder", 0777));
    SHOW(umask(027));
    int folder = open("folder", O_RDONLY | O_DIRECTORY), file = openat(folder, "b", O_CREAT | O_RDWR, 0666);
    SHOW((fstat(folder, &status), status.st_mode));
    SHOW((fstatat(folder, "b", &status, 0), status.st_mode));
    SHOW(mkdirat(folder, "a", 0700));
    SHOW(openat(file, "c", O_RDONLY));
    struct dirent **entries;
    for (int i = 0, count = scandir("folder", &entries, 0, alphasort); i < count; i++) puts(entries[i]->d_name);

    futimens(file, (struct timespec[]){{5, 6}, {7, 8}});
    utimensat(folder, "b", (struct timespec[]){{0, UTIME_OMIT}, {9, 10}}, 0);
    fstat(file, &status);
    printf("%ld %ld %ld\n", status.st_atime, status.st_atim.tv_nsec, status.st_mtime);
    SHOW(fcntl(dup3(file, 30, O_CLOEXEC), F_GETFD));
    SHOW(dup3(file, 30, O_APPEND));
    dup2(file, 200);
    SHOW(write(open("/dev/fd/200", O_WRONLY | O_CREAT, 0666), "abc", 3));
    SHOW(stat("/proc/self/fd/200", &status) ? -1 : status.st_size);
    SHOW(unlinkat(folder, "b", 1));
    SHOW(fchdir(folder));
    SHOW(unlink("b") + rmdir("a") + chdir("..") + rmdir("folder"));
}

static void mappings(void) {
    int file = open("mapped", O_CREAT | O_RDWR | O_TRUNC, 0600), reader = open("mapped", O_RDONLY);
    char byte, *shared, *private;
    pwrite(file, "first", 5, 0);
    pwrite(file, "later", 5, 4096);
    private = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    private[0] = 'p';
    madvise(private, 4096, MADV_DONTNEED);
    SHOW(private[0]);

    shared = mmap(0, 4096, PROT_READ, MAP_SHARED, reader, 0);
    SHOW(mprotect(shared, 4096, PROT_READ | PROT_WRITE));
    munmap(shared, 4096);
    shared = mmap(0, 4096, PROT_READ, MAP_SHARED, file, 0);
    SHOW(mprotect(shared, 4096, PROT_READ | PROT_WRITE));
    shared[1] = 's';
    shared = mremap(shared, 4096, 8192, MREMAP_MAYMOVE);
    SHOW(shared[4096]);
    SHOW(msync(shared, 8192, MS_SYNC));
    SHOW((pread(reader, &byte, 1, 1), byte));
    ftruncate(file, 4098);
    SHOW(shared[4099]);
    SHOW(mmap(0, 4096, PROT_READ, MAP_ANONYMOUS, -1, 0));
    SHOW(munmap(shared, 0));
    /* This store reaches the file only because the process ends. */
    shared[0] = 'E';
}

int main(void) {
    signals();
    directories();
    mappings();
    int word = 1;
    struct rusage usage;
    SHOW(syscall(SYS_futex, &word, FUTEX_WAIT, 0, NULL));
    SHOW(syscall(SYS_futex, &word, FUTEX_WAIT, 1, &(struct timespec){0, 1000}));
    SHOW(clock_getres(99, &(struct timespec){0}));
    SHOW(getrusage(7, &usage));
    struct rlimit limit;
    SHOW(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
    SHOW((getrlimit(RLIMIT_CORE, &limit), limit.rlim_max));
    SHOW(setrlimit(RLIMIT_CORE, &(struct rlimit){1, 0}));
}
