/* An old home of `malloc` and its kin. */
#include <stdlib.h>
