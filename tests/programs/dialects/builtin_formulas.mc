// The built-in functions that classify numbers and count bits, at run time and folded.
#include <stdio.h>

#define CLASS(x) __builtin_fpclassify(1, 2, 3, 4, 5, x)
#define SHOW(x) printf("%d%d%2d%d%d%d%d ", __builtin_isnan(x), !!__builtin_isinf(x), __builtin_isinf_sign(x), \
    __builtin_isfinite(x), __builtin_isnormal(x), !!__builtin_signbit(x), CLASS(x))
#define TRY(type, least) do { \
    volatile type values[] = { 0, -0.0, least, least / 2, -least, 1 / least, __builtin_inf(), -__builtin_inf(), __builtin_nan("") }; \
    for (int i = 0; i < 9; i++) SHOW(values[i]); \
    puts(""); \
    for (int i = 1; i < 9; i++) printf("%d%d%d%d%d%d ", __builtin_isless(values[i - 1], values[i]), \
        __builtin_islessequal(values[i - 1], values[i]), __builtin_isgreater(values[i - 1], values[i]), \
        __builtin_isgreaterequal(values[i - 1], values[i]), __builtin_islessgreater(values[i - 1], values[i]), \
        __builtin_isunordered(values[i - 1], values[i])); \
    puts(""); \
} while (0)

static const int folded[] = {
    __builtin_ffs(0), __builtin_ffsl(1L << 40), __builtin_parityll(7), __builtin_clrsb(-1), __builtin_clrsbl(5),
    CLASS(0x1p-130f), !!__builtin_signbit(-0.0), __builtin_isnan(1.0), __builtin_strlen("four"),
    __builtin_classify_type(1.0f), __builtin_classify_type("text"), __builtin_classify_type('c'),
};

int main(void) {
    TRY(float, 0x1p-126f);
    TRY(double, 0x1p-1022);
    TRY(long double, 0x1p-16382L);
    volatile long double negative_nan = -__builtin_nanl("");
    volatile double huge = 1e300;
    printf("%d %d %d\n", !!__builtin_signbit(negative_nan), !!__builtin_isinff(huge), __builtin_finitef(huge));
    volatile long numbers[] = { 0, 1, -1, 96, -2147483648L, 1L << 40 };
    for (int i = 0; i < 6;) {
        printf("%d %d %d ", __builtin_ffs(numbers[i]), __builtin_parity(numbers[i]), __builtin_clrsb(numbers[i]));
        printf("%d %d ", __builtin_ffsl(numbers[i]), __builtin_parityl(numbers[i]));
        printf("%d\n", __builtin_clrsbl(numbers[i++]));
    }
    for (unsigned i = 0; i < sizeof folded / sizeof *folded; i++) printf("%d ", folded[i]);
    printf("%g %g\n", __builtin_copysign(2, -0.0), __builtin_ldexpf(1, 4));
}
