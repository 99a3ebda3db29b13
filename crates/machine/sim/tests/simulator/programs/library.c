/* Uses the system calls behind the C library, and prints what can be compared with QEMU. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define SHOW(call) do { errno = 0; long r = (long)(call); printf("%s = %ld, errno %d\n", #call, r, r < 0 ? errno : 0); } while (0)

static void files(void) {
    char text[32] = "";
    struct stat status;
    SHOW(mkdir("folder", 0777));
    SHOW(mkdir("folder", 0777));
    SHOW(chdir("folder"));
    FILE *file = fopen("a", "w");
    for (int i = 0; i < 30000; i++) fprintf(file, "%d\n", i);
    fclose(file);
    file = fopen("a", "a+");
    fputs("end", file);
    SHOW(fseek(file, -9, SEEK_END));
    SHOW(fread(text, 1, sizeof text - 1, file));
    puts(text);
    fclose(file);
    SHOW(rename("a", "b"));
    SHOW(open("a", O_RDONLY));
    SHOW(open("b", O_CREAT | O_EXCL | O_WRONLY, 0666));
    SHOW(stat("b", &status) + status.st_size + S_ISREG(status.st_mode));
    int descriptor = open("b", O_RDONLY);
    static char whole[200000];
    SHOW(read(descriptor, whole, sizeof whole));
    SHOW(pread(descriptor, text, 4, 20) + text[0]);
    SHOW(lseek(dup2(descriptor, 40), 0, SEEK_CUR));
    SHOW(write(descriptor, "x", 1));
    SHOW(((char *)mmap(0, 5000, PROT_READ, MAP_PRIVATE, descriptor, 4096))[4500]);
    SHOW(isatty(descriptor) + close(descriptor));
    SHOW(close(descriptor));
    SHOW(write(1, (void *)8, 1));
    SHOW(chdir(".."));
    SHOW(rmdir("folder"));
    SHOW(remove("folder/b"));
    SHOW(remove("folder"));
    SHOW(access("folder", F_OK));
    file = tmpfile();
    SHOW(fputc('t', file) + fseek(file, 0, SEEK_SET));
    SHOW(fgetc(file));
    fflush(stdout);
    SHOW(writev(1, (struct iovec[]){{"ab", 2}, {"c\n", 2}}, 2));
}

static void memory(void) {
    char *block = 0;
    for (size_t size = 16; size < 1 << 25; size *= 4) {
        block = realloc(block, size);
        block[size - 1] = 1;
        if (size > 16) printf("%d", block[size / 4 - 1]);
    }
    free(block);
    char *pages = mmap(0, 3 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pages[0] = pages[4096] = 5;
    SHOW(madvise(pages + 4096, 4096, MADV_DONTNEED));
    SHOW(pages[4096]);
    SHOW(((char *)mremap(pages, 4096, 1 << 20, MREMAP_MAYMOVE))[0]);
    SHOW(mprotect(pages + 1, 1, PROT_READ));
    SHOW(mmap(0, 1L << 60, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

    int captured = 7;
    int nested(void) { return captured; }
    int (*volatile trampoline)(void) = nested;
    SHOW(trampoline());

    unsigned *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (unsigned value = 1; value < 4; value++) {
        code[0] = value << 20 | 0x513; /* li a0, value */
        code[1] = 0x8067;              /* ret */
        if (value % 2) asm volatile("fence.i" ::: "memory");
        else __builtin___clear_cache(code, code + 2);
        SHOW(((int (*)(void))code)());
    }
}

static sigjmp_buf recovery;
static void note(int number) { printf("signal %d\n", number); }
static void recover(int number, siginfo_t *info, void *context) {
    printf("fault at %p\n", info->si_addr);
    siglongjmp(recovery, 1);
}

static void signals(void) {
    sigset_t set;
    signal(SIGUSR1, note);
    signal(SIGTERM, SIG_IGN);
    SHOW(raise(SIGUSR1) + raise(SIGTERM) + raise(SIGCHLD));
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, 0);
    SHOW(raise(SIGUSR1));
    SHOW(sigprocmask(SIG_UNBLOCK, &set, 0));
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = recover, .sa_flags = SA_SIGINFO}, 0);
    for (volatile long address = 8; address < 24; address += 8)
        if (!sigsetjmp(recovery, 1)) *(volatile int *)address = 1;
}

int main(int count, char **arguments) {
    char line[32];
    printf("%d %s %s %s", count, arguments[1], getenv("GREETING"), fgets(line, sizeof line, stdin));
    files();
    memory();
    signals();
    time_t before = time(0);
    sleep(1);
    SHOW(before > 1600000000 && time(0) > before && clock() > 0);
    fesetround(FE_UPWARD);
    printf("%a %a %La\n", sin(count), 1.0 / (count + 1), expl(count));
    fputs("done\n", stderr);
    return 259;
}
