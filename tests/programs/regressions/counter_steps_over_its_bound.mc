// A counter may step over the value that its loop tests for, if the loop has another way out.
#include <stdio.h>
#include <stdlib.h>

static volatile int stop = 49;

__attribute__((noinline)) static void visit(int i) {
    if (i == 97) {
        puts("left by exit");
        exit(0);
    }
}

int main(void) {
    int i = 1, trips = 0;
    do {
        trips++;
        if (i == stop) break;
        i += 12;
    } while (i != 55);
    printf("%d %d\n", i, trips);

    for (i = 1; i != 55; i += 12) visit(i);
    puts("not reached");
}
