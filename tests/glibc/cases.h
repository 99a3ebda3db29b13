/* What the programs that are compared with glibc share.
 *
 * Each is run as `PROGRAM SEED COUNT`, defines `one_case`, and prints a line for each case: what it
 * did, and everything that came of it. Only one call that draws a random number may stand in an
 * expression, because compilers differ in the order in which they evaluate operands. */
#define _DEFAULT_SOURCE
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t state;

static uint64_t random_bits(void) {
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static int below(int limit) { return random_bits() % limit; }
static int between(int least, int most) { return least + below(most - least + 1); }
static bool one_in(int odds) { return below(odds) == 0; }
static char letter_of(const char *letters) { return letters[below(strlen(letters))]; }

#define COUNT_OF(array) (int)(sizeof(array) / sizeof *(array))
#define ONE_OF(...) ((const char *[]){__VA_ARGS__})[below(COUNT_OF(((const char *[]){__VA_ARGS__})))]

/* An integer of any length, often next to a power of two. */
static long random_integer(void) {
    int shift = below(64);
    uint64_t magnitude = one_in(3) ? (1UL << shift) + between(-1, 1) : random_bits() >> shift;
    return one_in(3) ? -magnitude : magnitude;
}

/* Appends to the string `text`. */
static void add(char *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsprintf(text + strlen(text), format, arguments);
    va_end(arguments);
}

static void add_letters(char *text, const char *letters, int count) {
    char *end = text + strlen(text);
    while (count-- > 0) *end++ = letter_of(letters);
    *end = '\0';
}

/* Prints bytes so that each can be seen, and none ends the line. */
static void show(const void *bytes, size_t size) {
    printf(" [");
    for (const unsigned char *at = bytes; size--; at++) {
        if (*at >= ' ' && *at <= '~') putchar(*at);
        else printf("\\%02x", *at);
    }
    printf("]");
}

static void show_text(const char *text) { show(text, strlen(text)); }

static void one_case(void);

int main(int count, char **arguments) {
    if (count != 3) return 2;
    state = strtoull(arguments[1], NULL, 10);
    for (long left = atol(arguments[2]); left > 0; left--) {
        errno = 0;
        one_case();
        putchar('\n');
    }
    return 0;
}
