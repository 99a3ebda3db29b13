/* Sequences of operations on one stream: each result, errno, the flags, and what the file holds at the end. */
#include "cases.h"
#include <fcntl.h>
#include <unistd.h>

static const char name[] = "stream.tmp";
static char data[20001];

static FILE *stream;
/* C wants a flush or a seek between output and input. */
static enum { NEITHER, READING, WRITING } direction;
static bool can_read, can_write;

static const char *random_mode(void) {
    const char *mode = ONE_OF("r", "w", "a", "r+", "w+", "a+", "r+", "w+", "rb", "w+b", "ab+", "wx");
    can_read = *mode == 'r' || strchr(mode, '+');
    can_write = *mode != 'r' || strchr(mode, '+');
    printf(" %s", mode);
    return mode;
}

static size_t random_size(void) { return one_in(8) ? below(sizeof data - 1) : below(30); }

static unsigned checksum(const char *bytes, size_t size) {
    unsigned sum = 0;
    while (size--) sum = sum * 31 + (unsigned char)*bytes++;
    return sum;
}

static const char *random_text(size_t size) {
    int letter = below(26);
    for (size_t i = 0; i < size; i++) data[i] = (i + letter) % 11 ? 'a' + (i + letter) % 26 : '\n';
    data[size] = '\0';
    return data;
}

static void turn(int wanted) {
    if (direction != NEITHER && direction != wanted) printf(" turn %d", fseek(stream, 0, SEEK_CUR));
    direction = wanted;
}

static void write_something(void) {
    turn(WRITING);
    size_t size = 1 + random_size();
    const char *text = random_text(size);
    switch (below(4)) {
    case 0: printf(" fputc %d", fputc(*text, stream)); break;
    case 1: printf(" fputs %d", fputs(text, stream) >= 0); break;
    case 2: printf(" fprintf %d", fprintf(stream, "<%s>", text)); break;
    case 3: printf(" fwrite %zu", fwrite(text, 1, size, stream)); break;
    }
}

/* It reads before and after, since glibc corrupts its heap if ungetc and output come too close. */
static void push_back(void) {
    printf(" %d", fgetc(stream));
    printf(" ungetc %d", ungetc(letter_of("ab\n"), stream));
    printf(" at %ld %d", ftell(stream), feof(stream));
    if (one_in(3)) printf(" fseek %d", fseek(stream, ftell(stream), SEEK_SET));
    for (int i = 0; i < 2; i++) printf(" %d", fgetc(stream));
}

static void read_something(void) {
    turn(READING);
    /* glibc checks the mode only if the read goes through its buffer. */
    if (!can_read) {
        printf(" fgetc %d", fgetc(stream));
        return;
    }
    size_t size = 2 + random_size(), capacity = 0;
    char *line = NULL;
    int kind = below(5);
    if (kind == 0 && ftell(stream) > 0) {
        push_back();
    } else if (kind <= 1) {
        printf(" fgetc %d", fgetc(stream));
    } else if (kind == 2) {
        show_text(fgets(data, size, stream) ? data : "no line");
    } else if (kind == 3 && !ferror(stream)) {
        /* glibc's getline reads nothing once the error flag is set. */
        show_text(getline(&line, &capacity, stream) >= 0 ? line : "no line");
        free(line);
    } else {
        size_t count = fread(data, 2, size / 2, stream);
        printf(" fread %zu %x", count, checksum(data, 2 * count));
    }
}

static void seek_somewhere(void) {
    int origin = one_in(20) ? 7 : below(3);
    long offset = origin == SEEK_SET ? random_size() : between(-20, 10);
    int result = fseek(stream, offset, origin);
    printf(" fseek %ld %d %d", offset, origin, result);
    if (result == 0) direction = NEITHER;
    else printf(" errno %d", errno);
}

static void operate(void) {
    int kind = below(14);
    errno = 0;
    if (kind < 4) {
        if (can_write || one_in(4)) write_something();
        if (!can_write) printf(" errno %d", errno);
    } else if (kind < 9) {
        if (can_read || one_in(4)) read_something();
        if (!can_read) printf(" errno %d", errno);
    } else if (kind < 11) {
        seek_somewhere();
    } else if (kind == 11) {
        printf(" fflush %d", fflush(stream));
        if (direction == WRITING) direction = NEITHER;
        if (direction == READING && can_read) printf(" offset %ld", lseek(fileno(stream), 0, SEEK_CUR));
    } else if (kind == 12) {
        printf(" ftell %ld", ftell(stream));
    } else if (one_in(2)) {
        clearerr(stream);
    } else {
        rewind(stream);
        direction = NEITHER;
    }
    printf(" %c%c", feof(stream) ? 'E' : '-', ferror(stream) ? 'F' : '-');
}

static void open_stream(void) {
    if (one_in(4)) {
        int descriptor = open(name, below(3));
        stream = fdopen(descriptor, random_mode());
        int error = errno;
        if (!stream) close(descriptor);
        /* Where an appending stream starts is left to the library. */
        else rewind(stream);
        errno = error;
    } else {
        stream = fopen(name, random_mode());
    }
}

static void one_case(void) {
    unlink(name);
    if (!one_in(10)) {
        size_t size = random_size();
        int descriptor = creat(name, 0600);
        write(descriptor, random_text(size), size);
        close(descriptor);
    }
    open_stream();
    if (stream && one_in(3)) printf(" setvbuf %d", setvbuf(stream, NULL, below(3), BUFSIZ));
    for (int round = 0; stream && round < 2; round++) {
        direction = NEITHER;
        for (int left = below(14); left > 0; left--) operate();
        if (round == 1 || one_in(2)) break;
        const char *path = one_in(2) ? name : NULL;
        printf(" freopen %d", !path);
        stream = freopen(path, random_mode(), stream);
    }
    if (stream) printf(" fclose %d", fclose(stream));
    else printf(" errno %d", errno);

    int descriptor = open(name, O_RDONLY);
    for (long size; (size = read(descriptor, data, sizeof data)) > 0;) printf(" holds %ld %x", size, checksum(data, size));
    close(descriptor);
}
