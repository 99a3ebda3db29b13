/* Uses each kind of thing that IR, machine IR, assembly and objects record, and each macro of the
 * headers that stands for a name inside the library. */
#include <assert.h>
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct point {
    double x;
    int tag : 5;
    char name[20];
};

static const char *const words[] = {"none", "one", "two"};
static jmp_buf escape;
volatile int count = 9;
struct point origin = {0.5, -3, "origin"};

__attribute__((weak)) int mix(int selector, int value) {
    switch (selector) {
    case 0: return value + 7;
    case 1: return value * 3;
    case 2: return value ^ 0x5a5a5;
    case 3: return value / (selector + count);
    case 4: return value < 0 ? -value : value >> 1;
    default: return value - 1;
    }
}

__attribute__((noinline)) static struct point moved(struct point point, float by) {
    point.x = point.x * by + 1;
    return point;
}

static double total(int length, ...) {
    va_list arguments;
    va_start(arguments, length);
    double sum = 0;
    while (length--) sum += va_arg(arguments, double);
    va_end(arguments);
    return sum;
}

static void give_up(void) { longjmp(escape, 1); }

int main(void) {
    int length = count, values[length];
    for (int i = 0; i < length; i++) values[i] = mix(i % 6, i ? values[i - 1] : 100);
    assert(length == 9);
    struct point point = moved(origin, length);
    long double third = 1.0L / length * 3;
    errno = 0;
    strtol("99999999999999999999", NULL, 10);
    fprintf(stdout, "%d %s %s %d %.2f ", values[8], words[length % 3], point.name, point.tag, point.x);
    printf("%.1f %.20Lf %d ", total(2, 1.5, 2.0), third, errno == ERANGE);
    printf("%d %d ", fpclassify(point.x) == FP_NORMAL, fpclassify(third) == FP_NORMAL);
    printf("%d %d ", isless(point.x, 9.0), isgreater(third, 1.0L));
    if (!setjmp(escape)) give_up();
    puts("done");
}
