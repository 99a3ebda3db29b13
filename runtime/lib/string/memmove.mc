/* Copying between blocks that may overlap: start at the end that is not overwritten first. */
#include "words.h"

/* `to` and `from` point past the ends of the blocks. */
INLINE void copy_backward(byte *to, const byte *from, size_t size) {
    byte *start = to - size;
    if (size >= SHORT_BLOCK) {
        while (misalignment(to)) *--to = *--from;
        byte *stop = to - ((to - start) & -WORD);
        size_t offset = misalignment(from);
        if (offset == 0) {
            for (byte *bulk = to - ((to - start) & -(4 * WORD)); to != bulk;) {
                to -= 4 * WORD;
                from -= 4 * WORD;
                copy_four_words(to, from);
            }
            for (; to != stop; to -= WORD, from -= WORD) store(to - WORD, load(from - WORD));
        } else {
            from -= offset;
            for (word high = load(from); to != stop; to -= WORD, from -= WORD) {
                word low = load(from - WORD);
                store(to - WORD, straddle(low, high, 8 * offset));
                high = low;
            }
            from += offset;
        }
    }
    while (to != start) *--to = *--from;
}

PUBLIC void *memmove(void *to, const void *from, size_t size) {
    if ((uintptr_t)to - (uintptr_t)from >= size) copy_forward(to, from, size);
    else copy_backward((byte *)to + size, (const byte *)from + size, size);
    return to;
}
