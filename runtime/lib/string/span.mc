/* Runs of bytes in or out of a set, and the tokenisers built on them. */
#include "words.h"

/* The length of the prefix whose bytes are all inside `set`, or all outside it. */
INLINE size_t span(const char *string, const char *set, bool inside) {
    word members[256 / 64] = {!inside}; /* The terminator always ends the run. */
    for (const byte *at = (const byte *)set; *at; at++) members[*at / 64] |= 1UL << *at % 64;
    const byte *at = (const byte *)string;
    while ((members[*at / 64] >> *at % 64 & 1) == inside) at++;
    return (const char *)at - string;
}

PUBLIC size_t strspn(const char *string, const char *set) { return span(string, set, true); }
PUBLIC size_t strcspn(const char *string, const char *set) { return span(string, set, false); }

PUBLIC char *strpbrk(const char *string, const char *set) {
    string += strcspn(string, set);
    return *string ? (char *)string : NULL;
}

/* Ends `field` at its first delimiter. Returns what follows, or null if there was none. */
static char *cut(char *field, const char *delimiters) {
    char *end = strpbrk(field, delimiters);
    if (end) *end++ = '\0';
    return end;
}

static char *next_token(char *string, const char *delimiters, char **rest) {
    if (!string) string = *rest;
    if (!string) return NULL;
    string += strspn(string, delimiters);
    char *after = cut(string, delimiters);
    *rest = after ? after : string + strlen(string);
    return *string ? string : NULL;
}

PUBLIC char *strtok(char *string, const char *delimiters) {
    static char *rest;
    return next_token(string, delimiters, &rest);
}

PUBLIC char *strtok_r(char *string, const char *delimiters, char **rest) {
    return next_token(string, delimiters, rest);
}

PUBLIC char *strsep(char **rest, const char *delimiters) {
    char *field = *rest;
    if (field) *rest = cut(field, delimiters);
    return field;
}
