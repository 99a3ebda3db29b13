// Under -fno-builtin a program's own sqrt, fabs and abort are called, though math.h is included.
#include <math.h>
#include <stdio.h>
void abort(void);
int main(void) {
    abort();
    printf("%g %g\n", sqrt(4.0), fabs(-1.0));
    return 0;
}
