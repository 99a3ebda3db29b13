/* Uses every kind of reference between two files. Returns 42, or the line of the check that failed. */
#define CHECK(condition) if (!(condition)) return __LINE__ + 100

extern int counter, table[2000];
extern const char *const names[];
extern void (*__init_array_start[])(void), (*__init_array_end[])(void);
extern char _end[];
int absent(void) __attribute__((weak));
int classify(int kind), twice(int x);

long shared;
static int order;
static volatile double scale = 2.5;
static char far_away[1 << 20];
_Alignas(8192) char aligned[3] = "ab";

__attribute__((weak)) int overridden(void) { return 1; }
__attribute__((constructor)) static void last(void) { order = order * 10 + 3; }
__attribute__((constructor(200))) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor(101))) static void first(void) { order = order * 10 + 1; }

static unsigned long address(const void *volatile pointer) { return (unsigned long)pointer; }

int main(void)
{
    for (void (**constructor)(void) = __init_array_start; constructor != __init_array_end; constructor++)
        (*constructor)();
    CHECK(order == 123);
    CHECK(absent == 0 && overridden() == 2);
    int sum = 0;
    for (int kind = 0; kind < 8; kind++)
        sum += classify(kind);
    CHECK(sum == 143 && counter == 9 && shared == 77);
    int (*volatile function)(int) = twice;
    CHECK(function(table[1999]) == 10 && names[1][2] == 'o');
    CHECK(scale * 3.25 == 8.125);
    CHECK(address(aligned) % 8192 == 0 && aligned[1] == 'b');
    CHECK(address(far_away) + sizeof far_away <= address(_end));
    CHECK(((volatile char *)far_away)[sizeof far_away - 1] == 0);
    return 42;
}
