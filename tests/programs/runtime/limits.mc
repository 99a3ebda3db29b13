/* The constants and types of the freestanding headers, with the type of each constant. */
#include <float.h>
#include <inttypes.h>
#include <iso646.h>
#include <limits.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdnoreturn.h>

#define TYPE_OF(x) \
    _Generic(x, int \
             : "int", unsigned \
             : "unsigned", long \
             : "long", unsigned long \
             : "unsigned long", long long \
             : "long long", unsigned long long \
             : "unsigned long long")
#define INTEGER(x) printf(#x " %jx %s\n", (uintmax_t)(x), TYPE_OF(x));
#define RANGE(name) INTEGER(name##_MIN) INTEGER(name##_MAX)
#define WIDTH(name) RANGE(name) INTEGER(U##name##_MAX)
#define REAL(name) \
    printf(#name " %a %a %a %a %d %d %d %d %d\n", name##_MAX, name##_MIN, name##_TRUE_MIN, \
           name##_EPSILON, name##_DIG, name##_MANT_DIG, name##_MIN_EXP, name##_MAX_EXP, \
           name##_MIN_10_EXP);

/* clang-format off */
int main(void) {
    WIDTH(CHAR) WIDTH(SHRT) WIDTH(INT) WIDTH(LONG) WIDTH(LLONG) RANGE(SCHAR)
    WIDTH(INT8) WIDTH(INT16) WIDTH(INT32) WIDTH(INT64) WIDTH(INTPTR) WIDTH(INTMAX)
    WIDTH(INT_LEAST16) WIDTH(INT_FAST8) WIDTH(INT_FAST32) RANGE(PTRDIFF) RANGE(WCHAR)
    INTEGER(SIZE_MAX) INTEGER(UINT8_C(1)) INTEGER(UINT32_C(1)) INTEGER(INT64_C(1))
    INTEGER(sizeof(int_fast16_t)) INTEGER(alignof(max_align_t)) INTEGER(true and not false)
    INTEGER(offsetof(struct { char c; wchar_t w[3]; }, w[2]))
    REAL(FLT) REAL(DBL)
    puts(PRId8 " " PRIu32 " " PRIx64 " " PRIdFAST16 " " PRIXPTR " " SCNd8 " " SCNu16 " " SCNiMAX);
}
