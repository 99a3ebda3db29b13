/* Compresses a text and a repetitive block, which take different sorts, and expands them in both modes. */
#include "bzlib.h"
#include "sample.h"
#include <stdio.h>
#include <string.h>

enum { SIZE = 250000 };
static char text[SIZE], packed[SIZE], again[SIZE];

static int round_trip(unsigned size, int is_small) {
    unsigned packed_size = SIZE, again_size = SIZE, sum = 0;
    if (BZ2_bzBuffToBuffCompress(packed, &packed_size, text, size, 2, 0, 0) != BZ_OK) return 1;
    if (BZ2_bzBuffToBuffDecompress(again, &again_size, packed, packed_size, is_small, 0) != BZ_OK) return 2;
    for (unsigned i = 0; i < packed_size; i++) sum = sum * 31 + (unsigned char)packed[i];
    printf("%u bytes became %u, sum %08x\n", size, packed_size, sum);
    return again_size != size || memcmp(text, again, size);
}

int main(void) {
    make_sample((unsigned char *)text, SIZE);
    if (round_trip(SIZE, 0)) return 1;
    for (int i = 100; i < 30000; i++) text[i] = text[i - 100];
    return round_trip(30000, 1);
}
