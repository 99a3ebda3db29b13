// A pointer to a struct is declared and written through without being pointed at anything.
#include <stdio.h>

struct point {
    int x, y;
};

int main(void) {
#ifdef FIXED
    struct point storage;
    struct point *corner = &storage;
#else
    struct point *corner;
#endif
    corner->x = 3; // fault: uninitialised
    corner->y = 4;
    printf("(%d, %d)\n", corner->x, corner->y);
    return 0;
}
