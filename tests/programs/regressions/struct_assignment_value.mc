// The value of an expression of structure type stays as it was, whatever then happens to its source.
#include <stdio.h>
struct Inner { int x, y; };
struct Outer { struct Inner inner; int row[2]; } a, b, c;

static int spoil(void) { b.inner.x += 100; b.row[0] += 100; return 0; }
static struct Outer *target(void) { spoil(); return &c; }
static int first_x(struct Inner inner, int zero) { return inner.x + zero; }
static int first_after_spoiling(const int *row) { int before = b.row[0]; spoil(); return row[0] == before; }
static int difference(struct Inner p, struct Inner q) { return p.x - q.x; }

int main(void) {
    *target() = a = b;
    printf("chain %d\n", c.inner.x == a.inner.x);
    *target() = b.row[1] ? c : (0, a = b);
    printf("conditional and comma %d\n", c.inner.x == a.inner.x);
    *target() = ({ a = b; b; });
    printf("statement expression %d\n", c.inner.x == a.inner.x);

    int seen = first_x((a = b).inner, spoil());
    printf("member as argument %d\n", seen == a.inner.x);
    seen = (a = b).row[spoil()];
    printf("element %d\n", seen == a.row[0]);
    printf("array in a value %d\n", first_after_spoiling((b.row[1] ? a : b).row));
    printf("two statement expressions %d\n",
           difference(({ c.inner.x = 5; c; }).inner, ({ c.inner.x = 3; c; }).inner));

    struct { struct Inner inner; int zero; } copies[2] = { [0 ... 1] = { b.inner, spoil() } };
    printf("range %d\n", copies[0].inner.x == copies[1].inner.x);
    return 0;
}
