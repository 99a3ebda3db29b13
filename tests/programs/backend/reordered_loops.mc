/* Loops that -O3 pipelines, jams, or unrolls behind a test for overlap, at every small number of
 * trips and every small distance between their arrays. */
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
enum { SIZE = 96 };

static double reals[SIZE], sums[SIZE];
static unsigned long words[SIZE], checksum;

NOINLINE void scale(double *to, const double *from, int count) {
    for (int i = 0; i < count; i++) to[i] = from[i] * 0.5 + from[i + 1] * 0.25;
}

NOINLINE void scale_downwards(double *to, const double *from, int count) {
    for (int i = count; i-- > 0;) to[i] = from[i] * 0.5 + 1;
}

NOINLINE void butterflies(double *low, double *high, int count) {
    for (int i = 0; i < count; i++) {
        double a = low[i], b = high[i] * 0.5;
        low[i] = a + b;
        high[i] = a - b;
    }
}

/* The exit depends on the data, and the old and the new value are both read afterwards. */
NOINLINE unsigned long hash_until_zero(const unsigned long *restrict from, unsigned long *restrict to) {
    unsigned long older = 1, old = 2, word;
    while ((word = *from++) != 0) {
        older = old;
        old = word * word * word;
        *to++ = old * 3;
    }
    return older ^ old << 1;
}

NOINLINE void square_ahead(unsigned long *p, int count) {
    for (int i = 0; i < count; i++) p[i + 2] = p[i] * p[i] * p[i] + 1;
}

NOINLINE double convolve(int rows, int taps) {
    double total = 0;
    for (int row = 0; row < rows; row++) {
        double sum = sums[row];
        int tap = 0;
        do sum += reals[tap] * reals[row + tap];
        while (++tap < taps);
        sums[row] = sum;
        total = total / 2 + sum;
    }
    return total;
}

NOINLINE static void mix_and_refill(void) {
    for (int i = 0; i < SIZE; i++) {
        checksum = checksum * 1000003 + words[i] + (long)(reals[i] * 1024) + (long)(sums[i] * 1024);
        reals[i] = i * 7 % 11;
        sums[i] = i % 3;
        words[i] = i * 2654435761u + 1;
    }
}

int main(void) {
    mix_and_refill();
    for (int count = 0; count <= 19; count++) {
        for (int distance = -9; distance <= 9; distance++) {
            scale(reals + 10, reals + 10 + distance, count);
            scale_downwards(sums + 10, sums + 10 + distance, count);
            butterflies(reals + 60, reals + 60 + distance, count);
            mix_and_refill();
        }
        words[count] = 0;
        checksum += hash_until_zero(words, words + 30);
        square_ahead(words + 60, count);
        checksum += (long)(convolve(count, count % 5 + 1) * 1024);
        mix_and_refill();
        printf("%d %lx\n", count, checksum);
    }
    return 0;
}
