// A local pointer, or a function defined here, may have the name of one in math.h.
#include <math.h>
#include <stdio.h>
static float seven(float x) { return 7; }
float sqrtf(float x) { return 8; }
int main(void) {
    float (*fabsf)(float) = seven;
    printf("%g %g\n", fabsf(-1), sqrtf(4));
    return 0;
}
