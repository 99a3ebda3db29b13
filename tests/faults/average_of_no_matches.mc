// No mark passes, so the average of the passes divides by a count of zero.
#include <stdio.h>

int main(void) {
    int marks[] = {31, 22, 38, 17};
    int sum = 0, passes = 0;
    for (int i = 0; i < 4; i++) {
        if (marks[i] >= 40) {
            sum += marks[i];
            passes++;
        }
    }
#ifdef FIXED
    int average = passes > 0 ? sum / passes : 0;
#else
    int average = sum / passes; // fault: division-by-zero
#endif
    printf("%d passes, average %d\n", passes, average);
    return 0;
}
