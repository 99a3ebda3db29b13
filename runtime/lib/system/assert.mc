/* The report of a failed assertion. It is written in pieces, so that printf need not be linked. */
#include "../stdio/stream.h"
#include <assert.h>
#include <string.h>

PUBLIC void __assert_fail(const char *condition, const char *file, unsigned line,
                          const char *function) {
    char digits[11] = "", *number = digits + sizeof digits - 1;
    do *--number = '0' + line % 10;
    while (line /= 10);

    const char *pieces[] = {file,      ":",          number, ": ", function, ": Assertion `",
                            condition, "' failed.\n"};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) __mcc_write(stderr, pieces[i], strlen(pieces[i]));
    __mcc_abort();
}
