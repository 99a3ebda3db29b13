// `system` runs a command in a shell. Only QEMU can run this: the simulator starts no processes.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    printf("%d\n", system("exit 3") >> 8);
}
