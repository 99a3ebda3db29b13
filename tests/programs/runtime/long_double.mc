/* The routines for long double, on every pair of edge values and on random ones. Results are hashed
 * by kind. An argument sets the number of random pairs. */
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ARITHMETIC, COMPARISON, CONVERSION, ROUNDING, FUNCTIONS, PRINTING, READING, KINDS };
static unsigned long hashes[KINDS];

static void note(int kind, unsigned long word) {
    hashes[kind] = (hashes[kind] ^ word ^ hashes[kind] >> 29) * 0x9e3779b97f4a7c15 + 1;
}

union words { long double value; unsigned long half[2]; };

static void note_real(int kind, long double value) {
    union words words = {value != value ? NAN : value};
    note(kind, words.half[0]);
    note(kind, words.half[1]);
}

static unsigned long next(void) {
    static unsigned long state = 88172645463325252;
    state ^= state << 13, state ^= state >> 7;
    return state ^= state << 17;
}

/* Long runs of equal bits make ties, carries and cancellation likely. */
static unsigned long pattern(void) {
    unsigned long bits = next(), count = next() % 64;
    const unsigned long choices[] = {bits, bits, 0, -1, bits << count, bits >> count, ~(bits << count)};
    return choices[next() % 7];
}

static long double random_real(void) {
    static const int centres[] = {16383, 16383, 16383, 16450, 16383 - 1050, 16383 - 140, 8191, 40, 32720};
    long exponent = centres[next() % 9];
    exponent += next() % 128 - 64;
    exponent = exponent < 0 ? 0 : exponent > 32766 ? 32766 : exponent;
    union words words;
    words.half[0] = pattern();
    words.half[1] = pattern() >> 16 | exponent << 48;
    return next() & 1 ? words.value : -words.value;
}

static void pair(long double x, long double y) {
    const long double results[] = {x + y, x - y, x * y, x / y};
    for (int i = 0; i < 4; i++) note_real(ARITHMETIC, results[i]);
    note(COMPARISON, (x < y) | (x <= y) << 1 | (x > y) << 2 | (x >= y) << 3 | (x == y) << 4 |
                         (x != y) << 5 | isunordered(x, y) << 6 | islessgreater(x, y) << 7);
    note_real(FUNCTIONS, nextafterl(x, y));
    note_real(FUNCTIONS, fdiml(x, y));
    if (x || y) note_real(FUNCTIONS, fminl(x, y)), note_real(FUNCTIONS, fmaxl(x, y));
    if (!(fabsl(x / y) > 1e99L) || !y) note_real(FUNCTIONS, fmodl(x, y));
}

static void single(long double x) {
    int exponent;
    long double whole;
    note_real(CONVERSION, (double)x);
    note_real(CONVERSION, (float)x);
    note_real(CONVERSION, (long)pattern());
    note_real(CONVERSION, pattern());
    if (fabsl(x) < 0x1p62L) note(CONVERSION, (long)x), note(ROUNDING, lroundl(x) + 3UL * lrintl(x));
    if (x > -1 && x < 0x1p64L) note(CONVERSION, x);
    note(COMPARISON, fpclassify(x) | !signbit(x) << 3 | !isinf(x) << 4 | !isfinite(x) << 5);
    const long double rounded[] = {floorl(x), ceill(x), truncl(x), roundl(x), rintl(x), modfl(x, &whole)};
    for (int i = 0; i < 6; i++) note_real(ROUNDING, rounded[i]);
    note_real(FUNCTIONS, sqrtl(x));
    note_real(FUNCTIONS, ldexpl(x, (int)(next() % 256) - 128));
    note_real(FUNCTIONS, frexpl(x, &exponent));
    if (isfinite(x)) note(FUNCTIONS, exponent + 3UL * ilogbl(x));
}

static void text(long double x, const char *format, int precision) {
    static char buffer[20000];
    sprintf(buffer, format, precision, x);
    for (char *at = buffer; *at; at++) note(PRINTING, *at);
    errno = 0;
    note_real(READING, strtold(buffer, NULL));
    note(READING, errno);
}

int main(int count, char **arguments) {
    static const long double edges[] = {
        0, 1, 0.5, 1.5, 2.5, 3, 1 + LDBL_EPSILON, 1 - LDBL_EPSILON / 2, LDBL_EPSILON / 2, LDBL_MIN,
        LDBL_MIN - LDBL_TRUE_MIN, LDBL_TRUE_MIN, LDBL_MAX, 0x1p112L - 0.5, DBL_MAX + 0x1p970L,
        0x1p-1075L, 0x1p-150L, HUGE_VALL, NAN};
    enum { EDGES = sizeof edges / sizeof *edges };
    for (int i = 0; i < 2 * EDGES; i++) {
        long double x = i % 2 ? -edges[i / 2] : edges[i / 2];
        single(x);
        for (int j = 0; j < EDGES; j++) pair(x, edges[j]), pair(x, -edges[j]);
        if (i % 2) printf("%La %.3La %.36Lg\n", x, x, x);
    }
    static const char *const formats[] = {"%.*Le", "%.*Lf", "%.*Lg", "%.*La"};
    for (int i = 0, rounds = count > 1 ? atoi(arguments[1]) : 256; i < rounds; i++) {
        long double x = random_real(), y = random_real();
        pair(x, y);
        single(x);
        if (i % 16 == 0) text(x, formats[i / 16 % 4], next() % 45);
    }
    if (count > 1) text(LDBL_MIN * 2 - LDBL_TRUE_MIN, "%.*Lf", 16500), text(LDBL_MAX, "%.*Lf", 1);
    for (int kind = 0; kind < KINDS; kind++) printf("%016lx\n", hashes[kind]);

    long double a, b, c, d;
    sscanf("0.1 -0x1.00000000000000000000000000008001p3 1e4933 -inf", "%Lf %La %Le %Lg", &a, &b, &c, &d);
    printf("%.40Lf %LA %Lf %10LE\n", a, b, c, d);
}
