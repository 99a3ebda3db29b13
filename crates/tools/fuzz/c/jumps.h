/* A stack of the places that can be jumped to. The first `armed` of them are in use. */
static jump_buffer handlers[8];
static int armed;

/* Steps until the next jump. */
static int fuel;

long progress[4], shared[2];
volatile long source = 1, trace;

#define STEP if (--fuel == 0) _longjmp(handlers[source % 3 ? armed - 1 : armed / 2], 2)
NOINLINE static void step(void) { STEP; }
static inline void inline_step(void) { STEP; }
static void (*volatile hidden_step)(void) = step;

/* It leaves other values in the registers that a callee must save. */
NOINLINE static void crowded_step(void) {
    long a = source, b = source * 3, c = source * 5, d = source * 7, e = source * 9;
    double x = source / 2., y = source / 4.;
    hidden_step();
    mix(a ^ b ^ c ^ d ^ e), mix_real(x), mix_real(y);
}

NOINLINE static void report(void) {
    mix_bytes(progress, sizeof progress);
    mix_bytes(shared, sizeof shared);
}
