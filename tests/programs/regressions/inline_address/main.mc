// An inline function has the address of its external definition, in every file.
#include <stdio.h>
typedef int Function(int);
inline int next(int a) { return a + 1; }
// This has no external definition, and needs none while it is only called.
inline int twice(int a) { return 2 * a; }
Function *seen_elsewhere(void);
Function *stored = next;
int main(void) {
    Function *here = next;
    printf("%d %d %d\n", here == seen_elsewhere(), stored == seen_elsewhere(), next(here(twice((*twice)(1)))));
    return 0;
}
