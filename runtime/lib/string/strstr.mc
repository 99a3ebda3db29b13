/* Finding a substring.
 *
 * Trying each occurrence of the needle's first byte is fastest on ordinary text, but quadratic on
 * repetitive text. Once the failed attempts have cost more than the distance covered, the search
 * turns to a rolling hash (Karp and Rabin), which takes expected linear time. */
#include "words.h"

static char *search_by_hash(const char *text, const char *needle) {
    /* A prime modulus: modulo a power of two, some repetitive strings collide for every base. */
    const uint64_t modulus = 4294967291, base = 1000003;
    uint64_t wanted = 0, hash = 0, leaving_weight = 1;
    size_t length = 0;
    for (; needle[length]; length++) {
        if (!text[length]) return NULL;
        wanted = (wanted * base + (byte)needle[length]) % modulus;
        hash = (hash * base + (byte)text[length]) % modulus;
        leaving_weight = leaving_weight * base % modulus;
    }
    for (; hash != wanted || memcmp(text, needle, length) != 0; text++) {
        if (!text[length]) return NULL;
        hash =
            (hash * base + (byte)text[length] + (byte)*text * (modulus - leaving_weight)) % modulus;
    }
    return (char *)text;
}

PUBLIC char *strstr(const char *text, const char *needle) {
    if (!*needle) return (char *)text;
    size_t wasted = 0;
    for (char *at = strchr(text, *needle); at; at = strchr(at + 1, *needle)) {
        size_t matched = 1;
        while (needle[matched] && at[matched] == needle[matched]) matched++;
        if (!needle[matched]) return at;
        wasted += matched;
        if (wasted > 4 * (size_t)(at - text) + 256) return search_by_hash(at, needle);
    }
    return NULL;
}
