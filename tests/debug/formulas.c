// At each call of `tick`, the caller's locals are in no register, but follow from values that are.
struct box { long width, height, depth; };
volatile int narrow = -77, amount = 5;
volatile long wide = -0x123456789a;
int numbers[40];

__attribute__((noinline)) void tick(void) { amount = amount; }

__attribute__((noinline)) long operations(int a, int n, long w) {
    unsigned u = a;
    int sum = a + n, difference = n - a, product = a * n, both = a & n, either = a | n, one = a ^ n;
    int left = u << n, right = a >> n, quotient = a / 7, rest = a % 7;
    unsigned logical = u >> n, share = u / 7, left_over = u % 7;
    long extended = a, filled = u, far = w >> n, wide_quotient = w / -1000;
    int byte = (signed char)w, half = (short)w, less = a < n, below = u < n, above = (unsigned long)w > extended;
    tick();
    return a + n * w;
}

__attribute__((noinline)) void counters(void) {
    for (int i = 3; i < 40; i += 9) {
        numbers[i] = amount;
        tick();
    }
}

__attribute__((noinline)) long volume(struct box box) {
    tick();
    return box.width * box.height * box.depth;
}

int main(void) {
    operations(narrow, amount, wide);
    counters();
    return volume((struct box){amount, 2, 3}) != 30;
}
