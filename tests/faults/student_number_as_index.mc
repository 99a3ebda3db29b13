// A student's number is used as an index without subtracting the first number, and lands far away.
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_NUMBER = 1000, STUDENTS = 30 };

int main(void) {
    int *marks = calloc(STUDENTS, sizeof *marks);
    int number, mark;
    if (sscanf("1007 88", "%d %d", &number, &mark) == 2) {
#ifdef FIXED
        marks[number - FIRST_NUMBER] = mark;
#else
        marks[number] = mark; // fault: out-of-bounds
#endif
    }
    printf("%d\n", marks[7]);
    free(marks);
    return 0;
}
