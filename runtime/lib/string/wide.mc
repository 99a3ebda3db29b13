/* Wide strings, and their conversion to and from bytes. The "C" locale has only ASCII. */
#include "../internal.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

PUBLIC size_t wcslen(const wchar_t *string) {
    size_t length = 0;
    while (string[length]) length++;
    return length;
}

PUBLIC wchar_t *wcscpy(wchar_t *to, const wchar_t *from) {
    return wmemcpy(to, from, wcslen(from) + 1);
}

PUBLIC wchar_t *wcscat(wchar_t *to, const wchar_t *from) {
    wcscpy(to + wcslen(to), from);
    return to;
}

PUBLIC wchar_t *wcschr(const wchar_t *string, wchar_t character) {
    for (; *string != character; string++)
        if (!*string) return NULL;
    return (wchar_t *)string;
}

static int compare(const wchar_t *a, const wchar_t *b, size_t limit, bool terminated) {
    for (; limit; a++, b++, limit--) {
        if (*a != *b) return *a < *b ? -1 : 1;
        if (terminated && !*a) break;
    }
    return 0;
}

PUBLIC int wcscmp(const wchar_t *a, const wchar_t *b) { return compare(a, b, SIZE_MAX, true); }
PUBLIC int wcsncmp(const wchar_t *a, const wchar_t *b, size_t limit) {
    return compare(a, b, limit, true);
}
PUBLIC int wmemcmp(const wchar_t *a, const wchar_t *b, size_t count) {
    return compare(a, b, count, false);
}
PUBLIC wchar_t *wmemcpy(wchar_t *to, const wchar_t *from, size_t count) {
    return memcpy(to, from, count * sizeof *to);
}
PUBLIC wchar_t *wmemmove(wchar_t *to, const wchar_t *from, size_t count) {
    return memmove(to, from, count * sizeof *to);
}

PUBLIC wchar_t *wmemset(wchar_t *to, wchar_t character, size_t count) {
    while (count) to[--count] = character;
    return to;
}

PUBLIC wint_t btowc(int character) { return (unsigned)character < 128 ? (wint_t)character : WEOF; }
PUBLIC int wctob(wint_t character) { return character < 128 ? (int)character : EOF; }

static bool is_encodable(unsigned character) {
    if (character >= 128) errno = EILSEQ;
    return character < 128;
}

PUBLIC int mbtowc(wchar_t *to, const char *from, size_t size) {
    if (!from) return 0;
    if (size == 0 || !is_encodable(*from)) return -1;
    if (to) *to = *from;
    return *from != '\0';
}

PUBLIC int mblen(const char *from, size_t size) { return mbtowc(NULL, from, size); }

PUBLIC int wctomb(char *to, wchar_t character) {
    if (!to) return 0;
    if (!is_encodable(character)) return -1;
    *to = character;
    return 1;
}

PUBLIC size_t mbstowcs(wchar_t *to, const char *from, size_t limit) {
    size_t count = 0;
    for (; !to || count < limit; count++) {
        if (mbtowc(to ? to + count : NULL, from + count, 1) < 0) return -1;
        if (!from[count]) break;
    }
    return count;
}

PUBLIC size_t wcstombs(char *to, const wchar_t *from, size_t limit) {
    size_t count = 0;
    for (; !to || count < limit; count++) {
        if (!is_encodable(from[count])) return -1;
        if (to) to[count] = from[count];
        if (!from[count]) break;
    }
    return count;
}
