/* Frames that vary in size: storage is freed however a scope is left, and nothing else moves. */
#include <alloca.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#define OPAQUE static __attribute__((noinline))

/* Where a callee's frame lies. */
static unsigned long level;
OPAQUE int measure(void) {
    volatile char here = 0;
    level = (unsigned long)&here;
    return here;
}

OPAQUE void fill(char *bytes, int count, int value) { memset(bytes, value, count); }

OPAQUE long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k) {
    return a + b + c + d + e + f + g + h + 10 * i + 100 * j + 1000 * k;
}

#define USE(array) (fill(array, sizeof array, 1), array[0])
#define CHECK(how) (measure(), printf("%s %d\n", how, level == start))

static void ways_out(int n) {
    measure();
    unsigned long start = level;
    { char a[n]; USE(a); }
    CHECK("end");
    for (;;) { char a[n]; if (USE(a)) break; }
    CHECK("break");
    for (int i = 0; i < 2; i++, CHECK("continue")) { char a[n]; if (USE(a)) continue; }
    switch (n) { default:; char a[n]; USE(a); break; }
    CHECK("switch");
    { char a[n]; { char b[n]; if (USE(a) + USE(b)) goto out; } }
out:
    CHECK("goto");
    for (char a[n]; !USE(a);) {}
    CHECK("for");
    int rounds = 0;
again:
    if (rounds % 5000 == 0) CHECK("back");
    char a[n];
    USE(a);
    if (++rounds <= 5000) goto again;
}

static long stack_arguments(int n, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
    char large[3000];
    long values[n], sum = USE(large);
    for (int k = 0; k < n; k++) values[k] = k + i;
    for (int k = 1; k < n; k++) {
        long inner[k];
        inner[0] = many(b, c, d, e, f, g, h, i, j, values[0], values[k]);
        sum += many(1, 2, 3, 4, 5, 6, 7, 8, 9, *(long *)memcpy(alloca(8), &j, 8), k) + inner[0];
    }
    return sum + values[0] + large[2999];
}

struct node { struct node *next; int value; };

static int list(int n) {
    struct node *head = 0;
    for (int i = 1; i <= n; i++) {
        char scratch[i * 8];
        struct node *node = alloca(sizeof *node);
        *node = (struct node){head, i * USE(scratch)};
        head = node;
    }
    int sum = measure();
    for (; head; head = head->next) sum += head->value;
    return sum;
}

/* Each activation reads its caller's array, so the last call cannot be a jump. */
static int chain(int n, const int *outer) {
    int own[n + 1];
    own[0] = own[n] = n;
    own[0] += *outer;
    return n ? chain(n - 1, own) : *outer;
}

static int small(int n) {
    char *bytes = alloca(n);
    fill(bytes, n, 2);
    return bytes[n - 1];
}

static jmp_buf escape;

OPAQUE void leave(int n) {
    char a[n];
    longjmp(escape, USE(a));
}

static int jumps(int n) {
    char kept[n];
    fill(kept, n, 7);
    if (!setjmp(escape)) {
        char lost[n];
        leave(USE(lost) + n);
    }
    char after[n];
    return USE(after) + kept[0] + kept[n - 1];
}

int main(int count, char **arguments) {
    ways_out(2000 * count);
    printf("%ld\n", stack_arguments(5 * count, 2, 3, 4, 5, 6, 7, 8, 9, 10));
    printf("%d %d %d\n", list(20 * count), chain(9 * count, &count), jumps(33 * count));
    int sum = 0;
    for (int i = 0; i < 5000; i++) sum += small(2000) + ({ char a[2000 * count]; USE(a); });
    printf("%d\n", sum);
}
