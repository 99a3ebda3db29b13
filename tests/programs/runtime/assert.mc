/* assert follows NDEBUG at each inclusion, and a failure ends in SIGABRT. */
#include <stdio.h>

#define NDEBUG
#include <assert.h>
static void disabled(void) { assert(!puts("not evaluated")); }

#undef NDEBUG
#include <assert.h>
static_assert(sizeof(long) == 8, "LP64");

int main(int count, char **arguments) {
    disabled();
    assert(arguments && puts("evaluated") >= 0);
    fflush(stdout);
    assert(count == 99);
    puts("not reached");
}
