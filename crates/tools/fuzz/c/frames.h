/* Addresses that have escaped. An array may be used through one long after its name was last mentioned. */
unsigned char *held[64];

NOINLINE static void paint(void *start, size_t size, int colour) {
    unsigned char *bytes = memset(start, colour, size);
    bytes[size - 1] = ~colour;
}

/* It reads both ends, and enough between them to meet any other array that lies there. */
NOINLINE static unsigned long inspect(const void *start, size_t size) {
    const unsigned char *bytes = start;
    unsigned long sum = bytes[size - 1];
    for (size_t i = 0; i < size; i += 1 + size / 64) sum = sum * 33 + bytes[i];
    return sum;
}

/* Some of its arguments go on the stack. */
NOINLINE static unsigned long many(long a, long b, long c, long d, long e, long f, long g, long h, int i, long j, char k) {
    return a + b + c + d + e + f + g + h + i * 3 + j * 5 + k * 7;
}

struct large { long words[5]; };

NOINLINE static struct large reversed(struct large from) {
    return (struct large){{from.words[4], from.words[3], from.words[2], from.words[1], from.words[0]}};
}
