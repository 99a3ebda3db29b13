// Every kind of type and scope. The tests find their lines by the comments that end them.
#include <stdlib.h>

typedef struct point { int x, y; } Point;
typedef unsigned long count_t;
enum colour { RED, GREEN = 5, BLUE = -1 };
struct shape {
    Point corner;
    const char *name;
    unsigned wide : 3;
    int tall : 5;
    union { float size; unsigned bits; };
    enum colour colour;
    short sides[2][2];
    struct shape *next;
};

count_t calls;
static volatile double scale = 1.5;

static int order(const void *a, const void *b) {
    calls++; // compare
    return *(const int *)a - *(const int *)b;
}

__attribute__((noinline)) long area(struct shape s, Point by, int times) {
    static int visits = 40;
    _Alignas(64) char tag[3] = "hi";
    long sum = times;
    visits++;
    for (int i = 0; i < times; i++) {
        int sum = i + s.corner.x; // inner
        calls += sum * by.y + tag[i];
    }
    return sum + visits; // outer
}

int main(int argc, char **argv) {
    struct shape s = {{3, 4}, "box", 5, -3, {2.5f}, GREEN, {{1, 2}, {3, 4}}, 0};
    int numbers[] = {3, 1, 2};
    int (*pick)(const void *, const void *) = order;
    long total = area(s, s.corner, argc + 1); // call
    qsort(numbers, 3, sizeof(int), pick); // sort
    if (total * scale > 0)
        abort(); // abort
    return argv[0][0];
}
