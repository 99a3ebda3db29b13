/* A program may define library names itself, even with other meanings, and still use the rest. */
#include <stddef.h>

int printf(const char *, ...);
int sscanf(const char *, const char *, ...);
int puts(const char *);
char *strchr(const char *, int);
void srand(unsigned);
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
double log2(double);

size_t strlen(const char *text) { return *text ? 1 + strlen(text + 1) : 0; }
int rand(void) { return 4; }
int putchar(int character) { return character + 1; }
int write(int value) { return 2 * value; }
int getline(void) { return 5; }
int read = 6;
double log(double value) { return value; }

/* It has no `free` to match, and room for one small block. */
void *malloc(size_t size) {
    static long space[4];
    return size <= sizeof space ? space : NULL;
}

static int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }

int main(void) {
    static int numbers[1000];
    for (int i = 0; i < 1000; i++) numbers[i] = i;
    qsort(numbers, 1000, sizeof *numbers, descending);
    srand(9);
    double parsed = 0;
    sscanf("8", "%lf", &parsed);
    puts(strchr("a:still works", 's'));
    printf("%zu %d %d %d %d %d\n", strlen("four"), rand(), putchar('a'), write(21), getline(),
           read);
    printf("%g %g %d %d\n", log(parsed), log2(parsed), numbers[0], malloc(100) == NULL);
}
