// The input is not a number, so sscanf stores nothing, and its result is not looked at.
#include <stdio.h>

int main(void) {
    const char *answer = "twenty";
    int age;
#ifdef FIXED
    if (sscanf(answer, "%d", &age) != 1)
        age = 0;
#else
    sscanf(answer, "%d", &age);
#endif
    if (age >= 18) // fault: uninitialised
        puts("you may vote");
    else
        puts("you may not vote");
    return 0;
}
