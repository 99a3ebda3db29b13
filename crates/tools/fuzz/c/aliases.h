/* The two structures have members of the same names at different offsets. */
struct pair { element x, y, v[2]; };
struct outer { element y, x; struct pair in; };
union mixed { long whole; other parts[2]; unsigned char bytes[8]; struct { element x, y; } pair; };
struct holder { long padding[2]; element *pointer; };
struct first { int value; };
struct second { int value; };

element g, array[32];
static element hidden;
/* While a kernel runs, only its `restrict` parameter leads here. */
element private[32];
struct pair pairs[2];
static struct outer outer;
union mixed mixed;

/* Where pointers escape to. */
static element *kept;
unsigned long address;

NOINLINE static element *recall(void) { return (element *)address; }
NOINLINE static element *identity(element *pointer) { return pointer; }
NOINLINE static element *unwrap(struct holder holder) { return holder.pointer; }

static void add_apart(element *restrict to, const element *restrict from, int count) {
    for (int i = 0; i < count; i++) to[i] += 1UL + from[i];
}

/* Prepares for a call of a kernel, and gives memory that has no type yet. */
NOINLINE static void *refill(void) {
    for (int i = 0; i < 32; i++) private[i] = ~(array[i] = fresh());
    pairs[0].x = array[9], pairs[1].y = array[10], outer.in.x = array[11], mixed.whole = fresh();
    kept = &g;
    address = (unsigned long)array;
    return malloc(8);
}

NOINLINE static void report(unsigned long sum) {
    for (int i = 0; i < 32; i++) sum = (sum * 33 + array[i]) * 33 + private[i];
    mix(sum), mix(g), mix(hidden), mix(mixed.whole);
    mix_bytes(pairs, sizeof pairs);
    mix_bytes(&outer, sizeof outer);
}
