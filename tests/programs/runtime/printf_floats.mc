/* printf's floating-point conversions: ties, carries, the ends of the range, and random sweeps. */
#include "support.h"
#include <float.h>
#include <math.h>

static void sweep(const char *format) {
    uint64_t hash = 0;
    for (int i = 0; i < 600; i++) {
        char text[400];
        /* Short binary fractions are often exact ties. */
        double value = i % 3 == 0 ? random_double() : (long)(next_random() % 200000) - 100000;
        if (i % 3) value /= i % 3 == 1 ? 1024 : 997;
        hash = digest(hash, text, sprintf(text, format, i % 23, value));
    }
    printf("%-10s %016lx\n", format, hash);
}

int main(void) {
    static const double values[] = {
        0.0,     -0.0,         0.5,      1.5,       2.5,       0.05,         0.125,
        0.1,     9.9999996,    999999.5, 99999.95,  1e-4,      9.9999999e-5, 1e-5,
        100000,  1e6,          1e15,     1e23,      0x1.fffp0, 0x1.08p0,     0x1.18p0,
        DBL_MIN, DBL_TRUE_MIN, INFINITY, -INFINITY, NAN};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        double x = values[i];
        printf("%f %.0f %.1f %.2f %e %.0e %g %.17g %a %.1a %.0A\n", x, x, x, x, x, x, x, x, x, x,
               x);
        printf("  [%+010.2f] [%- 12.1E] [%#.0f] [%#.0e] [%#.3g] [%014a] [%G] [%F]\n", x, x, x, x, x,
               x, x, x);
    }
    printf("%f\n%.1080f\n%.770e\n%.60f\n%.20a\n", DBL_MAX, DBL_TRUE_MIN, 0x1.fffffffffffffp-1022,
           0.1, 0.1);
    static const char *const formats[] = {"%.*f", "%.*e",     "%.*g",   "%#.*G",
                                          "%.*a", "%+030.*e", "%-25.*g"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) sweep(formats[i]);
}
