// Code in which a register could pass for a variable and be wrong. At each call of `tick`, every variable
// in scope has been assigned, so the -O0 build says what an optimised one may show.
#define APART __attribute__((noinline))
volatile int seed = 3, sink;
APART void tick(void) { sink++; }

APART int copies(int a, int b) {
    int old = a, five = 5;
    tick();
    a = b;
    five = a + old;
    tick();
    b = 7;
    tick();
    return old + a + b + five;
}

APART int fibonacci(int n) {
    int before = 0, now = 1, last = -1, i = 0;
    for (i = 0; i < n; i++) {
        int next = before + now;
        tick();
        before = now;
        now = next;
        last = i;
        tick();
    }
    tick();
    return before + last;
}

APART int steady(int n) {
    int before = 1, now = 2, i = 0;
    for (i = 0; i < n * 2; i++) {
        sink = before;
        tick();
        before = now;
        now += i;
    }
    sink = now;
    tick();
    return before;
}

APART long widths(int n) {
    signed char small = n * 50;
    unsigned big = -n;
    long wide = big;
    unsigned char low = n * 100;
    int sum = low + 1;
    float part = n / 4.0f;
    double whole = part * 3;
    tick();
    sink = (unsigned char)sum;
    return small + wide + big + part + whole;
}

static inline int twice(int n) {
    int sum = n * 2;
    sink = sum;
    return sum;
}

APART int unrolled(int n) {
    int sum = n;
    for (int i = 0; i < 3; i++) {
        sum += twice(i + n);
        tick();
    }
    tick();
    return sum;
}

APART int machine(int n) {
    int state = 0, steps = 0;
    while (steps++ < n + 2) {
        switch (state) {
        case 0: tick(); state = 1; break;
        case 1: tick(); state = steps & 1 ? 0 : 2; break;
        default: tick(); state = 0;
        }
    }
    return state;
}

APART int pieces(int n) {
    struct { int x; long y; double z; } p = {n, n * 3L, 0.5};
    tick();
    if (n > 2)
        p.x += sink;
    tick();
    return p.x + p.y * p.z;
}

APART int recurse(int n, int sum) {
    if (n == 0)
        return sum;
    tick();
    sum += recurse(n - 1, sum + n);
    tick();
    return sum * n;
}

__attribute__((always_inline)) static inline int inner(int x, int y) {
    int product = x * y;
    tick();
    x = product + seed;
    tick();
    return x + y;
}

static inline int outer(int n) {
    int first = inner(n, 4), total = 0;
    for (int k = 0; k < n; k++) total += inner(first, k);
    sink = total;
    tick();
    return total + first;
}

APART int inlined(int n) {
    int once = outer(n), again = outer(once % 3 + 1);
    tick();
    return once + again + n;
}

// `triple` is computed only where it is known to be 15.
APART void sunk(int n) {
    int triple = n * 3, low = (n + 997) & 255;
    if (n == 5) sink = triple;
    if (n + 997 < 256) sink = low;
    tick();
    sink = 0;
}

int main(void) {
    sunk(seed);
    sink = inlined(seed);
    sink = copies(seed, seed + 1) + fibonacci(seed) + widths(seed) + unrolled(seed);
    sink = machine(seed) + steady(seed) + pieces(seed) + recurse(seed, 0);
    return 0;
}
