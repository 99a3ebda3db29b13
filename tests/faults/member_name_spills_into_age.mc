// A name too long for its member array runs on into the next member of the same struct.
#include <stdio.h>
#include <string.h>

struct student {
#ifdef FIXED
    char name[16];
#else
    char name[8];
#endif
    int age;
    double grade;
};

int main(void) {
    struct student pupil = {"", 19, 3.5};
    const char *name = "Alexandria";
    strcpy(pupil.name, name); // fault: out-of-bounds
    printf("%s is %d and has %.1f\n", pupil.name, pupil.age, pupil.grade);
    return 0;
}
