/* What the files of the library share.
 *
 * A program may define any library name for itself. Public definitions are therefore weak, and the
 * library does its own work through `__mcc_` names and the functions of ISO C's <string.h>: it
 * never calls `read`, `open` or another name that a program is free to give a different meaning. */
#ifndef MCC_INTERNAL_H
#define MCC_INTERNAL_H

#define _DEFAULT_SOURCE 1

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PUBLIC __attribute__((weak))
#define INLINE static inline __attribute__((always_inline))
/* Marks a rare path, so that the common one beside it needs no stack frame. */
#define OUT_OF_LINE static __attribute__((noinline))

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { PAGE_BYTES = 4096 };

/* Linux's numbers on RV64. */
enum system_call {
    SYS_GETCWD = 17,
    SYS_DUP = 23,
    SYS_DUP3 = 24,
    SYS_FCNTL = 25,
    SYS_IOCTL = 29,
    SYS_MKDIRAT = 34,
    SYS_UNLINKAT = 35,
    SYS_FTRUNCATE = 46,
    SYS_FACCESSAT = 48,
    SYS_CHDIR = 49,
    SYS_FCHMOD = 52,
    SYS_FCHMODAT = 53,
    SYS_FCHOWN = 55,
    SYS_OPENAT = 56,
    SYS_CLOSE = 57,
    SYS_PIPE2 = 59,
    SYS_LSEEK = 62,
    SYS_READ = 63,
    SYS_WRITE = 64,
    SYS_PREAD = 67,
    SYS_PWRITE = 68,
    SYS_READLINKAT = 78,
    SYS_FSTATAT = 79,
    SYS_FSTAT = 80,
    SYS_FSYNC = 82,
    SYS_FDATASYNC = 83,
    SYS_UTIMENSAT = 88,
    SYS_EXIT_GROUP = 94,
    SYS_NANOSLEEP = 101,
    SYS_CLOCK_GETTIME = 113,
    SYS_KILL = 129,
    SYS_RT_SIGACTION = 134,
    SYS_RT_SIGPROCMASK = 135,
    SYS_TIMES = 153,
    SYS_GETPID = 172,
    SYS_GETUID = 174,
    SYS_GETEUID = 175,
    SYS_GETGID = 176,
    SYS_GETEGID = 177,
    SYS_BRK = 214,
    SYS_MUNMAP = 215,
    SYS_MREMAP = 216,
    SYS_CLONE = 220,
    SYS_EXECVE = 221,
    SYS_MMAP = 222,
    SYS_MPROTECT = 226,
    SYS_WAIT4 = 260,
    SYS_RENAMEAT2 = 276,
};

/* Makes the `*at` calls resolve a path from the working directory. */
enum { AT_FDCWD = -100 };
/* Makes `unlinkat` remove a directory. */
enum { AT_REMOVEDIR = 0x200 };

/* Takes up to six arguments. A failure comes back as the negated error number. */
long __mcc_syscall(long number, ...);

/* Turns the result of a system call into C's convention: -1 and errno on failure. */
long __mcc_check(long result);

#define SYSTEM_CALL(...) __mcc_check(__mcc_syscall(__VA_ARGS__))

/* The text of an error number. The buffer is used only for a number that has no name. */
enum { ERROR_TEXT_SIZE = 32 };
const char *__mcc_error_text(int number, char buffer[ERROR_TEXT_SIZE]);

extern char **environ;

/* Set by the first use of a stream, so that a program that uses none carries no stdio. */
extern void (*__mcc_flush_at_exit)(void);

_Noreturn void __mcc_exit(int status);
_Noreturn void __mcc_abort(void);
/* Returns 0 for a terminal, and otherwise the negated error number. */
long __mcc_probe_terminal(int descriptor);

/* Starts a shell that has `descriptor`, unless that is -1, under the number `as`. Returns its process, or -1. */
int __mcc_start_shell(const char *command, int descriptor, int as);
/* Returns the wait status of a child, or -1. */
int __mcc_wait(int child);

/* The heap, for memory that never passes through the program's hands. */
void *__mcc_allocate(size_t size);
void *__mcc_resize(void *block, size_t size);
void __mcc_release(void *block);

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/* The value of a digit in bases up to 36, or 36 for any other character. */
static inline unsigned digit_value(int character) {
    unsigned decimal = (unsigned)character - '0', letter = ((unsigned)character | 32) - 'a';
    return decimal < 10 ? decimal : letter < 26 ? letter + 10 : 36;
}

#endif
