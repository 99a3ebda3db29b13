/* Formatting into a string from `malloc`. */
#include "../internal.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

PUBLIC int vasprintf(char **text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, arguments);
    *text = length < 0 ? NULL : malloc((size_t)length + 1);
    length = *text ? vsnprintf(*text, (size_t)length + 1, format, again) : -1;
    va_end(again);
    return length;
}

PUBLIC int asprintf(char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}
