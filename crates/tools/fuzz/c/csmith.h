/* Stands in for Csmith's own csmith.h. Its functions are inline here, so that
   gcc -O0 spends no time on the hundred or so that a program does not call. */
#include <float.h>
#include <limits.h>
#include <stdint.h>

int printf(const char *, ...);
double fabs(double);
float fabsf(float);

#define STATIC static inline
#define FUNC_NAME(name) (safe_##name)
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#include <safe_math.h>

static uint32_t crc32_context;

#define platform_main_begin()
#define crc32_gentab()
#define platform_main_end(checksum, verbose) printf("%x\n", (unsigned)(checksum))
#define transparent_crc(value, name, verbose) mix(value)

static void mix(uint64_t value) {
    crc32_context = (crc32_context * 31 + (uint32_t)value) * 33 + (uint32_t)(value >> 32);
}
