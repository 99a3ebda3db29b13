// A double is read with %f, which stores a float.
#include <stdio.h>

int main(void) {
    double radius = 0;
#ifdef FIXED
    int fields = sscanf("2.5", "%lf", &radius);
#else
    int fields = sscanf("2.5", "%f", &radius); // fault: format
#endif
    if (fields == 1)
        printf("area %.2f\n", 3.14159 * radius * radius);
    return 0;
}
