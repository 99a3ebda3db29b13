/* The fast Fourier transform, radix 2. A butterfly mixes loads, long floating-point latencies and
 * stores that may alias the next loads. */
#include <math.h>
#include <stdio.h>

enum { SIZE = 1024, REPEATS = 25 };

typedef struct {
    double re, im;
} complex_number;

static complex_number roots[SIZE / 2], samples[SIZE];

static complex_number multiply(complex_number a, complex_number b) {
    return (complex_number){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static void reverse_index_bits(complex_number *data) {
    for (int i = 1, reversed = 0; i < SIZE; i++) {
        int bit = SIZE / 2;
        for (; reversed & bit; bit /= 2) reversed ^= bit;
        reversed ^= bit;
        if (i < reversed) {
            complex_number saved = data[i];
            data[i] = data[reversed];
            data[reversed] = saved;
        }
    }
}

static void transform(complex_number *data) {
    reverse_index_bits(data);
    for (int half = 1, stride = SIZE / 2; half < SIZE; half *= 2, stride /= 2)
        for (int start = 0; start < SIZE; start += 2 * half)
            for (int k = 0; k < half; k++) {
                complex_number even = data[start + k];
                complex_number odd = multiply(data[start + half + k], roots[k * stride]);
                data[start + k] = (complex_number){even.re + odd.re, even.im + odd.im};
                data[start + half + k] = (complex_number){even.re - odd.re, even.im - odd.im};
            }
}

/* Transforming twice scales the signal by SIZE and reverses it, which conjugates undo. */
static void inverse_transform(complex_number *data) {
    for (int i = 0; i < SIZE; i++) data[i].im = -data[i].im;
    transform(data);
    for (int i = 0; i < SIZE; i++)
        data[i] = (complex_number){data[i].re / SIZE, -data[i].im / SIZE};
}

int main(void) {
    const double turn = 6.283185307179586;
    for (int k = 0; k < SIZE / 2; k++)
        roots[k] = (complex_number){cos(turn * k / SIZE), -sin(turn * k / SIZE)};
    /* A square wave of 8 periods on a sawtooth of 32. */
    for (int i = 0; i < SIZE; i++) samples[i].re = (i & 64 ? -1 : 1) + i % 32 / 16.0;

    for (int i = 0; i < REPEATS; i++) {
        transform(samples);
        inverse_transform(samples);
    }
    transform(samples);
    for (int k = 1; k < SIZE / 2; k++) {
        double amplitude =
            2 * sqrt(samples[k].re * samples[k].re + samples[k].im * samples[k].im) / SIZE;
        if (amplitude > 0.15) printf("frequency %3d: amplitude %.6f\n", k, amplitude);
    }
    return 0;
}
