/* qsort for each way of moving elements, bsearch, and the sequence of rand. */
#include "support.h"
#include <stdlib.h>

static long comparisons;

static int by_first_byte(const void *a, const void *b) {
    comparisons++;
    return *(const unsigned char *)a - *(const unsigned char *)b;
}

static void sort(size_t count, size_t size, size_t offset) {
    static _Alignas(8) unsigned char space[1000 * 24 + 8];
    unsigned char *elements = space + offset;
    for (size_t i = 0; i < count * size; i++) elements[i] = next_random() % 128 * 2;
    comparisons = 0;
    qsort(elements, count, size, by_first_byte);
    CHECK(comparisons <= 10 * (long)count);
    for (size_t i = 0; i < count; i++) {
        unsigned char key = elements[i * size],
                      *found = bsearch(&key, elements, count, size, by_first_byte);
        CHECK(found && *found == key && (i == 0 || elements[(i - 1) * size] <= key));
        key++;
        CHECK(!bsearch(&key, elements, count, size, by_first_byte));
    }
    /* Equal keys keep their order, so the digest is fixed. */
    printf(" %08x", (unsigned)digest(0, elements, count * size));
}

int main(void) {
    static const size_t sizes[] = {1, 3, 4, 8, 24}, counts[] = {0, 1, 2, 7, 100, 1000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        for (size_t j = 0; j < COUNT_OF(counts); j++) sort(counts[j], sizes[i], 0);
        sort(50, sizes[i], 1);
        putchar('\n');
    }
    printf("%d\n", rand());
    static const unsigned seeds[] = {0, 1, 42, 2147483647, 4000000000};
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        srand(seeds[i]);
        for (int skipped = 0; skipped < 100; skipped++) rand();
        printf("%d\n", rand());
    }
}
