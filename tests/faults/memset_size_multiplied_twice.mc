// sizeof of an array is already in bytes, but it is multiplied by the size of an element again.
#include <stdio.h>
#include <string.h>

static int visited[20];

static void reset(void) {
#ifdef FIXED
    memset(visited, 0, sizeof visited);
#else
    memset(visited, 0, sizeof visited * sizeof(int)); // fault: out-of-bounds
#endif
}

int main(void) {
    visited[3] = 1;
    reset();
    printf("%d\n", visited[3]);
    return 0;
}
