// Objects that are never alive together share their room, or each of these would overflow the stack of 8 MiB.
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
#define TEN(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9)
enum { LARGE = 1 << 20 };

APART int use(char *bytes, int n) {
    memset(bytes, n, 100);
    return bytes[5];
}

#define RETURNS(k) case k: { char bytes[LARGE]; return use(bytes, k); }
APART int in_cases(int k) {
    switch (k) { TEN(RETURNS) }
    return 0;
}

#define BREAKS(k) case k: { char bytes[LARGE]; sum += use(bytes, k); if (k & 1) break; continue; }
APART int in_a_loop(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) {
        char outer[100];
        use(outer, 7);
        switch (i) { TEN(BREAKS) }
        sum += outer[9];
    }
    return sum;
}

static inline __attribute__((always_inline)) int with_buffer(int n) {
    char bytes[LARGE];
    return use(bytes, n);
}
#define CALLS(k) +with_buffer(n + k)
APART int in_inlined_calls(int n) { return TEN(CALLS); }

struct page { char bytes[LARGE / 2]; };
static struct page blank;
APART struct page fetch(void) { return blank; }
APART int inspect(struct page page, int n) { return use(page.bytes, n); }
#define PASSES(k) sum += inspect(fetch(), k);
APART int in_temporaries(void) {
    int sum = 0;
    TEN(PASSES)
    return sum;
}

// A jump into a block passes its start, so its array lives as long as the function.
APART int entered_by_a_jump(int skip) {
    char *kept;
    if (skip) goto inside;
    {
        char first[100];
    inside:
        use(kept = first, 1);
        {
            char second[100];
            use(second, 2);
        }
        return kept[0];
    }
}

volatile int three = 3;

int main(void) {
    printf("%d %d %d %d %d\n", in_cases(three), in_a_loop(three), in_inlined_calls(three), in_temporaries(),
           entered_by_a_jump(three));
}
