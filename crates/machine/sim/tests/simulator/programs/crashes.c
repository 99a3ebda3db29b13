/* Goes wrong in the way that its argument names. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

int *volatile nowhere;
jmp_buf escape;

int read_null(void) { return nowhere[2]; }
int middle(void) { return read_null() + 1; }
void write_text(void) { *(volatile char *)"text" = 0; }
int recurse(int n) { volatile char pad[64]; return recurse(n + 1) + pad[0]; }
int pong(int n);
int ping(int n) { return pong(n + 1) * 3; }
int pong(int n) { return ping(n + 1) * 5; }
int huge_frame(void) { volatile char pad[1 << 28]; return pad[0]; }
void illegal(void) { asm volatile(".4byte 0xffffffff"); }
void bad_rounding(void) { asm volatile("fsrmi 5; fadd.d ft0, ft0, ft0"); }
void misaligned(void) { asm volatile("amoadd.d zero, zero, (%0)" ::"r"((char *)escape + 1)); }
void leap(int n) { if (n) leap(n - 1); else longjmp(escape, 1); nowhere = 0; }

int main(int count, char **arguments) {
    const char *how = arguments[1];
    if (!strcmp(how, "null")) nowhere += middle();
    if (!strcmp(how, "text")) write_text();
    if (!strcmp(how, "call")) ((void (*)(void))nowhere)();
    if (!strcmp(how, "data")) ((void (*)(void))escape)();
    if (!strcmp(how, "recurse")) nowhere += recurse(0);
    if (!strcmp(how, "mutual")) nowhere += ping(0);
    if (!strcmp(how, "frame")) nowhere += huge_frame();
    if (!strcmp(how, "illegal")) illegal();
    if (!strcmp(how, "rounding")) bad_rounding();
    if (!strcmp(how, "atomic")) misaligned();
    if (!strcmp(how, "trap")) __builtin_trap();
    if (!strcmp(how, "abort")) abort();
    if (!strcmp(how, "term")) raise(SIGTERM);
    if (!strcmp(how, "longjmp")) setjmp(escape) ? (void)(nowhere += middle()) : leap(5);
    return 0;
}
