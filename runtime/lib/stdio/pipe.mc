/* Streams to and from a shell command. */
#include "stream.h"
#include <fcntl.h>
#include <string.h>

PUBLIC FILE *popen(const char *command, const char *mode) {
    if (strcmp(mode, "r") != 0 && strcmp(mode, "w") != 0) {
        errno = EINVAL;
        return NULL;
    }
    /* End 0 reads and end 1 writes, just as descriptors 0 and 1 do. No later child inherits either. */
    int ends[2], theirs = *mode == 'r';
    if (SYSTEM_CALL(SYS_PIPE2, ends, O_CLOEXEC) < 0) return NULL;
    FILE *stream = fdopen(ends[!theirs], mode);
    int child = stream ? __mcc_start_shell(command, ends[theirs], theirs) : -1;
    __mcc_syscall(SYS_CLOSE, ends[theirs]);
    if (child >= 0) {
        stream->child = child;
        return stream;
    }
    if (stream) fclose(stream);
    else __mcc_syscall(SYS_CLOSE, ends[!theirs]);
    return NULL;
}

PUBLIC int pclose(FILE *stream) {
    int child = stream->child;
    fclose(stream);
    return __mcc_wait(child);
}
