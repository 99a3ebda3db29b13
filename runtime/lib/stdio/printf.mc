/* Formatting to a stream. Text is gathered on the stack first, so that even an unbuffered stream
 * gets a short message in one write. */
#include "format.h"
#include "stream.h"

struct stream_sink {
    struct sink sink;
    FILE *stream;
    bool failed;
    _Alignas(8) char buffer[512];
};

static void drain(struct sink *sink) {
    struct stream_sink *self = (struct stream_sink *)sink;
    size_t length = sink->next - self->buffer;
    if (__mcc_write(self->stream, self->buffer, length) != length) self->failed = true;
    sink->next = self->buffer;
    sink->room = sizeof self->buffer;
}

static int print(FILE *stream, const char *format, va_list arguments) {
    struct stream_sink self;
    self.sink = (struct sink){self.buffer, sizeof self.buffer, 0, drain};
    self.stream = stream;
    self.failed = false;
    int length = __mcc_format(&self.sink, format, arguments);
    drain(&self.sink);
    return self.failed ? -1 : length;
}

PUBLIC int vfprintf(FILE *stream, const char *format, va_list arguments) {
    return print(stream, format, arguments);
}

PUBLIC int vprintf(const char *format, va_list arguments) {
    return print(stdout, format, arguments);
}

PUBLIC int fprintf(FILE *stream, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, print(stream, format, arguments));
}

PUBLIC int printf(const char *format, ...) {
    RETURN_WITH_ARGUMENTS(format, print(stdout, format, arguments));
}
