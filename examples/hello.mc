/* The smallest complete program: one string, one call and a return. */
#include <stdio.h>

int main(void) {
    printf("Hello, RISC-V!\n");
    return 0;
}
