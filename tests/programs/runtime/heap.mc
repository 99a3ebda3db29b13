/* The heap under a random mix of calls: blocks must be aligned, apart, and keep their contents. */
#include "support.h"
#include <errno.h>
#include <stdlib.h>

static struct block {
    unsigned char *bytes, tag;
    size_t size;
} blocks[400];

static size_t random_size(void) {
    unsigned kind = next_random() % 200;
    return 1 + next_random() % (kind == 0 ? 2500000 : kind < 10 ? 60000 : kind < 60 ? 2000 : 100);
}

/* Looks at both ends closely and at the middle sparsely. */
static int holds(const unsigned char *bytes, size_t size, unsigned char tag) {
    for (size_t i = 0; i < size; i += 1 + (i < size - i ? i : size - i) / 4)
        if (bytes[i] != tag) return 0;
    return 1;
}

static void replace(struct block *block) {
    size_t size = random_size(), alignment = 16;
    unsigned action = next_random() % 8;
    CHECK(holds(block->bytes, block->size, block->tag));
    if (action < 3) {
        block->bytes = realloc(block->bytes, size);
        CHECK(holds(block->bytes, size < block->size ? size : block->size, block->tag));
    } else {
        free(block->bytes);
        if (action == 3) alignment <<= next_random() % 9;
        block->bytes = action == 3   ? aligned_alloc(alignment, size)
                       : action == 4 ? calloc(size, 1)
                                     : malloc(size);
        CHECK(action != 4 || holds(block->bytes, size, 0));
    }
    CHECK(block->bytes && (uintptr_t)block->bytes % alignment == 0);
    block->size = size;
    block->tag = next_random();
    memset(block->bytes, block->tag, size);
}

/* Memory freed in small pieces must serve larger requests, or the heap would keep growing. */
static void check_reuse(void) {
    static void *pieces[8192];
    uintptr_t lowest = UINTPTR_MAX, highest = 0;
    for (size_t size = 32; size <= 32768; size *= 2) {
        size_t count = (256 << 10) / size;
        for (size_t i = 0; i < count; i++) {
            uintptr_t address = (uintptr_t)(pieces[i] = malloc(size));
            if (address < lowest) lowest = address;
            if (address > highest) highest = address;
        }
        for (size_t i = 0; i < count; i++) free(pieces[i * 5 % count]);
    }
    CHECK(highest - lowest < 1 << 20);
}

int main(void) {
    check_reuse();
    for (int i = 0; i < 8000; i++) replace(&blocks[next_random() % COUNT_OF(blocks)]);

    volatile size_t huge = SIZE_MAX;
    CHECK(!malloc(huge) && errno == ENOMEM);
    CHECK(!malloc(huge >> 8) && !calloc(huge / 2 + 2, 2) && !aligned_alloc(64, huge - 63));
    CHECK(!realloc(blocks[0].bytes, huge - 8));
    void *block;
    CHECK(posix_memalign(&block, 24, 8) == EINVAL);
    CHECK(posix_memalign(&block, 4096, 8) == 0 && (uintptr_t)block % 4096 == 0);
    free(block);
    free(malloc(0));

    size_t live = 0;
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        CHECK(holds(blocks[i].bytes, blocks[i].size, blocks[i].tag));
        live += blocks[i].size;
        free(blocks[i].bytes);
    }
    printf("%zu bytes were live\n", live);
}
