/* Comparing blocks and strings: skip the equal words, then find the differing byte. */
#include "words.h"

/* How many bytes, in whole words and at most `size`, are equal. `a` is aligned and size >= WORD. */
INLINE size_t equal_prefix(const byte *a, const byte *b, size_t size) {
    const byte *start = a, *stop = a + (size & -WORD);
    size_t offset = misalignment(b);
    if (offset == 0) {
        for (const byte *pairs_end = a + (size & -(2 * WORD)); a != pairs_end;
             a += 2 * WORD, b += 2 * WORD)
            if ((load(a) ^ load(b)) | (load(a + WORD) ^ load(b + WORD))) break;
        if (a != stop && load(a) == load(b)) a += WORD;
    } else {
        b -= offset;
        for (word low = load(b); a != stop; a += WORD, b += WORD) {
            word high = load(b + WORD);
            if (load(a) != straddle(low, high, 8 * offset)) break;
            low = high;
        }
    }
    return a - start;
}

PUBLIC int memcmp(const void *left, const void *right, size_t size) {
    const byte *a = left, *b = right, *end = a + size;
    if (size >= SHORT_BLOCK) {
        for (; misalignment(a); a++, b++)
            if (*a != *b) return *a - *b;
        size_t equal = equal_prefix(a, b, end - a);
        a += equal;
        b += equal;
    }
    for (; a != end; a++, b++)
        if (*a != *b) return *a - *b;
    return 0;
}

PUBLIC int strcmp(const char *left, const char *right) {
    const byte *a = (const byte *)left, *b = (const byte *)right;
    /* Most comparisons are decided by the first byte. */
    if (*a != *b) return *a - *b;
    if (both_aligned(a, b))
        for (; load(a) == load(b); a += WORD, b += WORD)
            if (zero_bytes(load(a))) return 0;
    for (; *a == *b; a++, b++)
        if (*a == 0) return 0;
    return *a - *b;
}

PUBLIC int strncmp(const char *left, const char *right, size_t limit) {
    const byte *a = (const byte *)left, *b = (const byte *)right;
    if (both_aligned(a, b))
        for (; limit >= WORD && load(a) == load(b); a += WORD, b += WORD, limit -= WORD)
            if (zero_bytes(load(a))) return 0;
    for (; limit; a++, b++, limit--)
        if (*a != *b || *a == 0) return *a - *b;
    return 0;
}

PUBLIC int strcoll(const char *left, const char *right) { return strcmp(left, right); }
