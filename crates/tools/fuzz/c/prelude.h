int printf(const char *, ...);
#define NOINLINE __attribute__((noinline))

typedef long double quad;

/* No header is read, so that the preprocessed program suits both compilers. It holds either's jmp_buf. */
typedef long jump_buffer[64];
int _setjmp(jump_buffer);
_Noreturn void _longjmp(jump_buffer, int);

NOINLINE static void leave(jump_buffer buffer) { _longjmp(buffer, 1); }

static unsigned long checksum;

NOINLINE static void mix(unsigned long value) {
    checksum = (checksum ^ value ^ checksum >> 29) * 0x100000001b3;
}

/* Machines disagree on the sign and payload of a NaN. */
NOINLINE static void mix_real(double value) {
    union { double real; unsigned long bits; } both = {value};
    mix(value == value ? both.bits : 1);
}

NOINLINE static unsigned long hide(unsigned long value) {
    volatile unsigned long hidden = value;
    return hidden;
}

/* They make a conversion to an integer defined. */
static inline float float_within(float x, float low, float high) { return x > low && x < high ? x : 1; }
static inline double double_within(double x, double low, double high) { return x > low && x < high ? x : 1; }
static inline quad quad_within(quad x, quad low, quad high) { return x > low && x < high ? x : 1; }
