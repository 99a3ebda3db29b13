/* Integer magnitudes and divisions. */
#include "../internal.h"
#include <inttypes.h>
#include <stdlib.h>

PUBLIC int abs(int value) { return value < 0 ? -value : value; }
PUBLIC long labs(long value) { return value < 0 ? -value : value; }
PUBLIC long long llabs(long long value) { return value < 0 ? -value : value; }
PUBLIC intmax_t imaxabs(intmax_t value) { return value < 0 ? -value : value; }

PUBLIC div_t div(int a, int b) { return (div_t){a / b, a % b}; }
PUBLIC ldiv_t ldiv(long a, long b) { return (ldiv_t){a / b, a % b}; }
PUBLIC lldiv_t lldiv(long long a, long long b) { return (lldiv_t){a / b, a % b}; }
PUBLIC imaxdiv_t imaxdiv(intmax_t a, intmax_t b) { return (imaxdiv_t){a / b, a % b}; }
