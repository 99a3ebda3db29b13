/* The string functions of POSIX and GNU that are short combinations of others. */
#include "words.h"

PUBLIC void *mempcpy(void *to, const void *from, size_t size) { return (char *)memcpy(to, from, size) + size; }
PUBLIC char *stpncpy(char *to, const char *from, size_t size) {
    return strncpy(to, from, size) + strnlen(from, size);
}
PUBLIC char *index(const char *text, int wanted) { return strchr(text, wanted); }
PUBLIC char *rindex(const char *text, int wanted) { return strrchr(text, wanted); }

PUBLIC char *strchrnul(const char *text, int wanted) {
    while (*text && *text != (char)wanted) text++;
    return (char *)text;
}

PUBLIC void *memrchr(const void *block, int wanted, size_t size) {
    const byte *bytes = block;
    while (size--) {
        if (bytes[size] == (byte)wanted) return (void *)(bytes + size);
    }
    return NULL;
}
