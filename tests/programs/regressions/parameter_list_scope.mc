// What a parameter declares is in scope from there on, also where lengths are evaluated on entry.
#include <stdio.h>
typedef int Name;
enum { WIDTH = 1 };
static int hides_typedef(enum { Name = 7 } unused) { return Name * 2; }
static size_t row(int n, int (*grid)[n][WIDTH], enum { WIDTH = 3 } unused) { return sizeof *grid + WIDTH; }
static int one_type(int n, struct cell { int value; } (*cells)[n]) {
    return _Generic(**cells, struct cell: 1, default: 0);
}
int main(void) {
    printf("%d %zu %d\n", hides_typedef(0), row(2, 0, 0), one_type(1, 0));
    return 0;
}
