/* What the library's tests share: repeatable random numbers, and a digest for long sweeps. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Prints a failed condition, which then differs from the expected output. */
#define CHECK(condition) \
    ((condition) ? (void)0 : (void)printf("line %d: %s\n", __LINE__, #condition))

static inline uint64_t next_random(void) {
    static uint64_t state = 0x2545f4914f6cdd1d;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

/* Any finite double, with every exponent equally likely. */
static inline double random_double(void) {
    uint64_t bits;
    do bits = next_random();
    while ((bits >> 52 & 0x7ff) == 0x7ff);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t digest(uint64_t hash, const void *data, size_t size) {
    for (const unsigned char *at = data; size--; at++) hash = (hash ^ *at) * 0x100000001b3 + 1;
    return hash;
}

static inline int sign_of(long value) { return (value > 0) - (value < 0); }
