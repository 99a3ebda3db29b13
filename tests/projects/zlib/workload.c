/* Deflates a text at three levels and inflates it again, and then does so through a gzip file. */
#include "sample.h"
#include "zlib.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 300000 };
static unsigned char text[SIZE], packed[SIZE], again[SIZE];

int main(void) {
    make_sample(text, SIZE);
    for (int level = 1; level <= 9; level += 4) {
        uLongf packed_size = SIZE, size = SIZE;
        if (compress2(packed, &packed_size, text, SIZE, level) != Z_OK) return 1;
        if (uncompress(again, &size, packed, packed_size) != Z_OK || memcmp(text, again, SIZE)) return 2;
        printf("level %d: %lu bytes, crc %08lx, adler %08lx\n", level, packed_size, crc32(0, packed, packed_size),
               adler32(1, again, size));
    }
    char name[] = "/tmp/zlib-XXXXXX";
    gzFile file = gzdopen(mkstemp(name), "wb3");
    if (gzprintf(file, "%s %d\n", "header", SIZE) < 0 || gzwrite(file, text, SIZE) != SIZE || gzclose(file)) return 3;
    char header[32];
    file = gzopen(name, "rb");
    if (!gzgets(file, header, sizeof header) || gzread(file, again, SIZE) != SIZE || gzclose(file)) return 4;
    printf("%scrc %08lx\n", header, crc32(0, again, SIZE));
    return remove(name);
}
