// The function that makes an account leaves one member unset, and the struct is copied before its use.
#include <stdio.h>

struct account {
    int number;
    long balance;
    long overdraft;
};

static struct account open_account(int number, long deposit) {
    struct account fresh;
    fresh.number = number;
    fresh.balance = deposit;
#ifdef FIXED
    fresh.overdraft = 0;
#endif
    return fresh;
}

int main(void) {
    struct account mine = open_account(17, 100);
    long wanted = 150;
    if (wanted - mine.balance > mine.overdraft) // fault: uninitialised
        printf("account %d: refused\n", mine.number);
    return 0;
}
