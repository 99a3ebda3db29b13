/* The calling convention for structs: two doubles travel in floating-point registers, a small mixed
 * struct in one register of each kind, and anything over 16 bytes through memory. */
#include <stdio.h>

struct point {
    double x, y;
};

struct nearest {
    int index;
    double squared_distance;
};

struct triangle {
    struct point corners[3];
};

__attribute__((noinline)) struct point subtract(struct point a, struct point b) {
    return (struct point){a.x - b.x, a.y - b.y};
}

__attribute__((noinline)) struct nearest nearest_corner(struct triangle shape,
                                                        struct point target) {
    struct nearest best = {-1, 0};
    for (int i = 0; i < 3; i++) {
        struct point offset = subtract(shape.corners[i], target);
        double squared_distance = offset.x * offset.x + offset.y * offset.y;
        if (best.index < 0 || squared_distance < best.squared_distance)
            best = (struct nearest){i, squared_distance};
    }
    return best;
}

int main(void) {
    struct triangle shape = {{{0, 0}, {4, 0}, {0, 3}}};
    struct nearest found = nearest_corner(shape, (struct point){2.5, 1});
    printf("corner %d, squared distance %g\n", found.index, found.squared_distance);
    return 0;
}
