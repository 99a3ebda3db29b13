/* AES-128 by table look-up. A round is sixteen independent loads whose addresses come from shifts
 * and masks, so its speed depends on hiding the load latency. */
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 10 };

static uint8_t substitution[256];
/* tables[row][x] is what byte x in that row adds to its column, after substitution and mixing. */
static uint32_t tables[4][256];

/* Multiplies by two in the field of 256 elements. */
static uint8_t twice(uint8_t x) { return x << 1 ^ (x & 0x80 ? 0x1b : 0); }

static uint32_t rotate_byte(uint32_t word) { return word << 24 | word >> 8; }

static void build_tables(void) {
    /* Three generates the field, so the inverse of 3^i is 3^(255 - i). */
    uint8_t powers[256] = {1}, inverse[256] = {0};
    for (int i = 1; i < 256; i++) powers[i] = powers[i - 1] ^ twice(powers[i - 1]);
    for (int i = 0; i < 255; i++) inverse[powers[i]] = powers[255 - i];

    for (int x = 0; x < 256; x++) {
        unsigned y = inverse[x], spread = y ^ y << 1 ^ y << 2 ^ y << 3 ^ y << 4;
        uint8_t s = substitution[x] = spread ^ spread >> 8 ^ 0x63;
        tables[0][x] = (uint32_t)twice(s) << 24 | s << 16 | s << 8 | (twice(s) ^ s);
        for (int row = 1; row < 4; row++) tables[row][x] = rotate_byte(tables[row - 1][x]);
    }
}

/* Each of these two takes one row from each of four columns. */
static inline uint32_t substitute(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return (uint32_t)substitution[a >> 24] << 24 | substitution[b >> 16 & 255] << 16 |
           substitution[c >> 8 & 255] << 8 | substitution[d & 255];
}

static inline uint32_t substitute_and_mix(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return tables[0][a >> 24] ^ tables[1][b >> 16 & 255] ^ tables[2][c >> 8 & 255] ^
           tables[3][d & 255];
}

static void expand_key(uint32_t keys[4 * (ROUNDS + 1)]) {
    uint8_t constant = 1;
    for (int i = 4; i < 4 * (ROUNDS + 1); i++) {
        uint32_t word = keys[i - 1];
        if (i % 4 == 0) {
            word = word << 8 | word >> 24;
            word = substitute(word, word, word, word) ^ (uint32_t)constant << 24;
            constant = twice(constant);
        }
        keys[i] = keys[i - 4] ^ word;
    }
}

static void encrypt_block(uint32_t block[4], const uint32_t *key) {
    uint32_t a = block[0] ^ key[0], b = block[1] ^ key[1], c = block[2] ^ key[2],
             d = block[3] ^ key[3];
    for (int round = 1; round < ROUNDS; round++) {
        key += 4;
        uint32_t next_a = substitute_and_mix(a, b, c, d) ^ key[0];
        uint32_t next_b = substitute_and_mix(b, c, d, a) ^ key[1];
        uint32_t next_c = substitute_and_mix(c, d, a, b) ^ key[2];
        d = substitute_and_mix(d, a, b, c) ^ key[3];
        a = next_a, b = next_b, c = next_c;
    }
    block[0] = substitute(a, b, c, d) ^ key[4];
    block[1] = substitute(b, c, d, a) ^ key[5];
    block[2] = substitute(c, d, a, b) ^ key[6];
    block[3] = substitute(d, a, b, c) ^ key[7];
}

int main(void) {
    uint32_t keys[4 * (ROUNDS + 1)] = {0x00010203, 0x04050607, 0x08090a0b, 0x0c0d0e0f};
    uint32_t block[4] = {0x00112233, 0x44556677, 0x8899aabb, 0xccddeeff};
    build_tables();
    expand_key(keys);
    for (int i = 1; i <= 6000; i++) {
        encrypt_block(block, keys);
        if (i == 1 || i == 6000)
            printf("after %4d: %08x%08x%08x%08x\n", i, block[0], block[1], block[2], block[3]);
    }
    return 0;
}
