/* The ChaCha20 stream cipher. Its sixteen words of state nearly fill the register file, and its
 * four quarter rounds are independent: interleaving them gains speed but needs more registers
 * still. */
#include <stdint.h>
#include <stdio.h>

static uint32_t rotate(uint32_t x, int count) { return x << count | x >> (32 - count); }

static inline void quarter_round(uint32_t x[16], int a, int b, int c, int d) {
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 16);
    x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 12);
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 8);
    x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 7);
}

static void encrypt_block(uint32_t data[16], const uint32_t state[16]) {
    uint32_t x[16];
    for (int i = 0; i < 16; i++) x[i] = state[i];
    for (int round = 0; round < 20; round += 2) {
        quarter_round(x, 0, 4, 8, 12);
        quarter_round(x, 1, 5, 9, 13);
        quarter_round(x, 2, 6, 10, 14);
        quarter_round(x, 3, 7, 11, 15);
        quarter_round(x, 0, 5, 10, 15);
        quarter_round(x, 1, 6, 11, 12);
        quarter_round(x, 2, 7, 8, 13);
        quarter_round(x, 3, 4, 9, 14);
    }
    for (int i = 0; i < 16; i++) data[i] ^= x[i] + state[i];
}

enum { BLOCKS = 3000, KEY = 4, COUNTER = 12 };

int main(void) {
    static uint32_t data[BLOCKS][16];
    /* "expand 32-byte k", the key of bytes 0 to 31, a block counter and a nonce. */
    uint32_t state[16] = {
        0x61707865, 0x3320646e, 0x79622d32, 0x6b206574, [COUNTER] = 1, 0x09000000, 0x4a000000, 0};
    for (uint32_t i = 0; i < 8; i++) state[KEY + i] = 0x03020100 + i * 0x04040404;

    uint32_t checksum = 0;
    for (int block = 0; block < BLOCKS; block++, state[COUNTER]++) {
        encrypt_block(data[block], state);
        for (int i = 0; i < 16; i++) checksum = checksum * 31 + data[block][i];
    }
    printf("first words %08x %08x %08x %08x\n", data[0][0], data[0][1], data[0][2], data[0][3]);
    printf("checksum of %d blocks %08x\n", BLOCKS, checksum);
    return 0;
}
