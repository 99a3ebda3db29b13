// The only way to the loop's test goes backwards round a cycle that has two ways in.
#include <stdio.h>

static volatile int coin = 1;

int main(void) {
    int total = 0;
    for (int i = 0; i < 3; i++) {
        int again = 1;
        if (coin) goto second;
    first:
        total += 10;
        if (!again) continue;
    second:
        total += i;
        again = coin - 1;
        goto first;
    }
    printf("%d\n", total);
}
