// What POSIX adds to printf and scanf: numbered arguments, the ' flag, and m.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    printf("%2$s %1$s\n", "world", "hello");
    printf("%3$*1$.*2$Lf|%4$c\n", 8, 2, 1.5L, 'x');
    printf("%'d %s\n", 1234, "items");
    errno = ENOENT;
    printf("%m\n");

    char *word;
    int number;
    int count = sscanf("seven 7", "%2$ms %1$d", &number, &word);
    printf("%d %s %d\n", count, word, number);
    free(word);

    long double half;
    sscanf("0.5", "%llf", &half);
    printf("%3$s %2$.1llf %1$d\n", 1, half, "after");
    printf("%.2qf %d\n", half, 3);
}
