/* Copying between separate blocks. */
#include "words.h"

PUBLIC void *memcpy(void *to, const void *from, size_t size) {
    copy_forward(to, from, size);
    return to;
}
