// The loop becomes a call of memset, whose constant size is noticed only after the division is expanded.
#include <stdio.h>

char bytes[200] = {1, 2, [136] = 3, 4};

__attribute__((noinline)) int clear(int x) {
    for (long i = 1; i <= 136; i++) bytes[i] = 0;
    return x / 7;
}

int main(int count, char **words) {
    int quotient = clear(count + 69);
    printf("%d %d %d %d %d\n", quotient, bytes[0], bytes[1], bytes[136], bytes[137]);
}
