/* Formatting into memory. */
#include "format.h"
#include <stdio.h>

static int print(char *buffer, size_t size, const char *format, va_list arguments) {
    struct sink sink = {buffer, size ? size - 1 : 0, 0, NULL};
    int length = __mcc_format(&sink, format, arguments);
    if (size) *sink.next = '\0';
    return length;
}

PUBLIC int vsnprintf(char *buffer, size_t size, const char *format, va_list arguments) {
    return print(buffer, size, format, arguments);
}

PUBLIC int vsprintf(char *buffer, const char *format, va_list arguments) {
    return print(buffer, SIZE_MAX, format, arguments);
}

PUBLIC int snprintf(char *buffer, size_t size, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, print(buffer, size, format, arguments));
}

PUBLIC int sprintf(char *buffer, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, print(buffer, SIZE_MAX, format, arguments));
}
