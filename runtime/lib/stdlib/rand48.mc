/* POSIX's generator of 48 bits: x becomes a * x + c. */
#include "../internal.h"
#include <stdlib.h>

static unsigned short shared[3];

static unsigned long step(unsigned short state[3]) {
    unsigned long x = state[0] | (unsigned long)state[1] << 16 | (unsigned long)state[2] << 32;
    x = (x * 0x5deece66d + 0xb) & 0xffffffffffff;
    for (int i = 0; i < 3; i++) state[i] = x >> 16 * i;
    return x;
}

PUBLIC double erand48(unsigned short state[3]) { return step(state) * 0x1p-48; }
PUBLIC long nrand48(unsigned short state[3]) { return step(state) >> 17; }
PUBLIC long jrand48(unsigned short state[3]) { return (int)(step(state) >> 16); }
PUBLIC double drand48(void) { return step(shared) * 0x1p-48; }
PUBLIC long lrand48(void) { return step(shared) >> 17; }
PUBLIC long mrand48(void) { return (int)(step(shared) >> 16); }

PUBLIC void srand48(long seed) {
    shared[0] = 0x330e;
    shared[1] = seed;
    shared[2] = seed >> 16;
}
