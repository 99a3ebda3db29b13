/* Non-local jumps (C11 7.13). */
#ifndef _MCC_SETJMP_H
#define _MCC_SETJMP_H

/* 26 words are used. The size is glibc's, so that objects built for either library can mix. */
typedef struct {
    long __words[43];
} jmp_buf[1];

int setjmp(jmp_buf);
int _setjmp(jmp_buf);
_Noreturn void longjmp(jmp_buf, int);
_Noreturn void _longjmp(jmp_buf, int);

#define setjmp(buffer) setjmp(buffer)

#endif
