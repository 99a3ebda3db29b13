/* LZ77 compression with hash chains: byte loads, short loops of unpredictable length, and pointer
 * chasing, all of which leave a scheduler little room. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { SIZE = 40000, WINDOW = 4096, SHORTEST = 3, LONGEST = 18, HASH_BITS = 12, CHAIN_LIMIT = 32 };

static uint8_t text[SIZE], packed[SIZE + SIZE / 8 + 1], unpacked[SIZE];
/* The latest position with each hash, and for each position the one before it; -1 for none. */
static int latest[1 << HASH_BITS], earlier[SIZE];

static void write_text(void) {
    static const char *const words[] = {
        "the ",   "register ", "spills ", "a ",    "value ",    "to ", "stack ", "and ",
        "loads ", "it ",       "again, ", "when ", "pressure ", "is ", "high. ", "scheduler "};
    uint32_t seed = 1;
    for (int at = 0; at < SIZE;) {
        seed = seed * 1664525 + 1013904223;
        for (const char *word = words[seed >> 28]; *word && at < SIZE; word++) text[at++] = *word;
    }
}

static unsigned hash(const uint8_t *at) {
    return (at[0] | at[1] << 8 | at[2] << 16) * 2654435761u >> (32 - HASH_BITS);
}

static void remember(int at) {
    if (at + SHORTEST > SIZE) return;
    unsigned slot = hash(text + at);
    earlier[at] = latest[slot];
    latest[slot] = at;
}

static int longest_match(int at, int *distance) {
    int best = 0, limit = SIZE - at < LONGEST ? SIZE - at : LONGEST;
    if (limit < SHORTEST) return 0;
    int candidate = latest[hash(text + at)];
    for (int tries = 0; tries < CHAIN_LIMIT && candidate >= 0 && at - candidate < WINDOW; tries++) {
        int length = 0;
        while (length < limit && text[candidate + length] == text[at + length]) length++;
        if (length > best) {
            best = length;
            *distance = at - candidate;
        }
        candidate = earlier[candidate];
    }
    return best;
}

/* A byte of flags precedes each eight items. An item is a literal, or a distance and a length. */
static int compress(void) {
    int size = 0, flags = 0;
    for (int i = 0; i < 1 << HASH_BITS; i++) latest[i] = -1;
    for (int at = 0, item = 0; at < SIZE; item++) {
        if (item % 8 == 0) flags = size++;
        int distance = 0, length = longest_match(at, &distance);
        if (length >= SHORTEST) {
            packed[flags] |= 1 << item % 8;
            packed[size++] = distance >> 4;
            packed[size++] = distance << 4 | (length - SHORTEST);
        } else {
            packed[size++] = text[at];
            length = 1;
        }
        while (length--) remember(at++);
    }
    return size;
}

static void expand(const uint8_t *in, const uint8_t *end, uint8_t *out) {
    for (int item = 0, flags = 0; in < end; item++, flags >>= 1) {
        if (item % 8 == 0) flags = *in++;
        if (flags & 1) {
            int distance = in[0] << 4 | in[1] >> 4, length = (in[1] & 15) + SHORTEST;
            for (in += 2; length--; out++) *out = out[-distance];
        } else {
            *out++ = *in++;
        }
    }
}

int main(void) {
    write_text();
    int size = compress();
    expand(packed, packed + size, unpacked);
    printf("%d bytes became %d, and came back %s\n", SIZE, size,
           memcmp(text, unpacked, SIZE) ? "damaged" : "intact");
    return 0;
}
