/* <math.h>, with each function that is one instruction turned into that instruction. The library is
   compiled without built-in functions, so it would otherwise call them. */
#include <math.h>

#define sqrt(x) __builtin_sqrt(x)
#define sqrtf(x) __builtin_sqrtf(x)
#define fabs(x) __builtin_fabs(x)
#define fabsf(x) __builtin_fabsf(x)
