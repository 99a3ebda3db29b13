/* Copying and joining strings. */
#include "words.h"
#include <stdlib.h>

/* Returns the address of the copy's terminator. */
INLINE char *copy_string(char *to, const char *from) {
    if (both_aligned(to, from))
        for (; !zero_bytes(load(from)); to += WORD, from += WORD) store(to, load(from));
    while ((*to = *from++)) to++;
    return to;
}

static size_t bounded_length(const char *string, size_t limit) {
    const char *end = memchr(string, '\0', limit);
    return end ? (size_t)(end - string) : limit;
}

static char *copy_terminated(char *to, const char *from, size_t length) {
    memcpy(to, from, length);
    to[length] = '\0';
    return to;
}

static char *duplicate(const char *string, size_t length) {
    char *copy = malloc(length + 1);
    return copy ? copy_terminated(copy, string, length) : NULL;
}

PUBLIC char *strcpy(char *to, const char *from) {
    copy_string(to, from);
    return to;
}

PUBLIC char *strcat(char *to, const char *from) {
    copy_string(to + strlen(to), from);
    return to;
}

PUBLIC char *strncpy(char *to, const char *from, size_t size) {
    size_t length = bounded_length(from, size);
    memcpy(to, from, length);
    memset(to + length, 0, size - length);
    return to;
}

PUBLIC char *strncat(char *to, const char *from, size_t limit) {
    copy_terminated(to + strlen(to), from, bounded_length(from, limit));
    return to;
}

PUBLIC size_t strxfrm(char *to, const char *from, size_t size) {
    size_t length = strlen(from);
    if (length < size) copy_terminated(to, from, length);
    return length;
}

PUBLIC char *stpcpy(char *to, const char *from) { return copy_string(to, from); }
PUBLIC size_t strnlen(const char *string, size_t limit) { return bounded_length(string, limit); }
PUBLIC char *strdup(const char *string) { return duplicate(string, strlen(string)); }

PUBLIC char *strndup(const char *string, size_t limit) {
    return duplicate(string, bounded_length(string, limit));
}
