/* The mem functions, for every alignment of both pointers, against byte-at-a-time definitions. */
#include "support.h"

enum { SIZE = 200 };
static _Alignas(8) unsigned char source[SIZE], actual[SIZE], expected[SIZE];

static void reset(void) {
    for (int i = 0; i < SIZE; i++) actual[i] = expected[i] = i;
}

static int agree(void) {
    int i = 0;
    while (i < SIZE && actual[i] == expected[i]) i++;
    return i == SIZE;
}

static void check_copies(int to, int from, int size) {
    reset();
    for (int i = 0; i < size; i++) expected[to + i] = from + i;
    CHECK(memmove(actual + to, actual + from, size) == actual + to && agree());
    for (int i = 0; i < size; i++) expected[to + i] = source[from + i];
    CHECK(memcpy(actual + to, source + from, size) == actual + to && agree());
}

static void check_comparison(int to, int from, int size) {
    memcpy(actual + to, source + from, size);
    actual[to + size] = ~source[from + size];
    CHECK(memcmp(actual + to, source + from, size) == 0);
    if (size == 0) return;
    int place = next_random() % size;
    actual[to + place] ^= 0x80;
    CHECK(sign_of(memcmp(actual + to, source + from, size)) ==
          sign_of(actual[to + place] - source[from + place]));
}

static void check_fill_and_search(int to, int size) {
    reset();
    for (int value = to - 1; value <= to + size; value++)
        CHECK(memchr(actual + to, value, size) ==
              (value >= to && value < to + size ? actual + value : NULL));
    for (int i = 0; i < size; i++) expected[to + i] = size % 2 ? 0xa5 : 0;
    CHECK(memset(actual + to, size % 2 ? 0x1a5 : 0x100, size) == actual + to && agree());
}

int main(void) {
    int cases = 0;
    for (int i = 0; i < SIZE; i++) source[i] = next_random();
    for (int size = 0; size < 170; size += size < 34 ? 1 : 13)
        for (int to = 0; to < 10; to++) {
            check_fill_and_search(to, size);
            for (int from = 0; from < 10; from++, cases++) {
                check_copies(to, from, size);
                check_comparison(to, from, size);
            }
        }
    printf("%d cases\n", cases);
}
