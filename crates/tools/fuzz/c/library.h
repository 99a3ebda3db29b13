#define INLINE static inline __attribute__((always_inline))

typedef unsigned long size_t;
void *malloc(size_t), *calloc(size_t, size_t), free(void *);
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t), *memset(void *, int, size_t);
void *memchr(const void *, int, size_t);
int memcmp(const void *, const void *, size_t);
int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
size_t strlen(const char *), strspn(const char *, const char *), strcspn(const char *, const char *);
char *strcpy(char *, const char *), *strncpy(char *, const char *, size_t);
char *strcat(char *, const char *), *strncat(char *, const char *, size_t);
char *strchr(const char *, int), *strrchr(const char *, int);
char *strstr(const char *, const char *), *strpbrk(const char *, const char *);
int abs(int);
long labs(long);
double floor(double), ceil(double), trunc(double), round(double);
float floorf(float), ceilf(float), truncf(float), roundf(float);

/* The next of a fixed series of random numbers. */
NOINLINE static unsigned long fresh(void) {
    static unsigned long state;
    state = state * 6364136223846793005 + 1442695040888963407;
    return state ^ state >> 31;
}

NOINLINE static void mix_bytes(const void *start, size_t size) {
    unsigned long sum = 0;
    for (size_t i = 0; i < size; i++) sum = sum * 33 + ((const unsigned char *)start)[i];
    mix(sum);
}

NOINLINE static void scramble(void *start, size_t size) {
    for (size_t i = 0; i < size; i++) ((unsigned char *)start)[i] = fresh();
}
