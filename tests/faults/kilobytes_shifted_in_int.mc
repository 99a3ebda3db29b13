// Kilobytes become bytes by a shift in int, which loses the top bits of a large size.
#include <stdio.h>

int main(void) {
    int kilobytes;
    if (sscanf("MemTotal: 16384000 kB", "MemTotal: %d", &kilobytes) != 1)
        return 1;
#ifdef FIXED
    long bytes = (long)kilobytes << 10;
#else
    long bytes = kilobytes << 10; // fault: shift
#endif
    printf("%ld bytes\n", bytes);
    return 0;
}
