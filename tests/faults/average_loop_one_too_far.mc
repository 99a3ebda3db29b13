// The loop runs while i <= count, so it reads one element past the array.
#include <stdio.h>

int main(void) {
    int marks[5] = {72, 85, 64, 90, 58};
    int count = 5;
    double total = 0;
#ifdef FIXED
    for (int i = 0; i < count; i++)
#else
    for (int i = 0; i <= count; i++)
#endif
        total += marks[i]; // fault: out-of-bounds
    printf("average %.1f\n", total / count);
    return 0;
}
