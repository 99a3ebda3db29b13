/* Three sorts of the same numbers: quicksort is bound by unpredictable branches, merge sort by
 * loads that feed comparisons, and radix sort by stores that later loads depend on. */
#include <stdint.h>
#include <stdio.h>

enum { COUNT = 16000, SHORT_RUN = 12 };

static uint32_t numbers[COUNT], scratch[COUNT];

static void insertion_sort(uint32_t *items, int count) {
    for (int i = 1; i < count; i++) {
        uint32_t item = items[i];
        int at = i;
        for (; at > 0 && items[at - 1] > item; at--) items[at] = items[at - 1];
        items[at] = item;
    }
}

static void quicksort(uint32_t *items, int count) {
    while (count > SHORT_RUN) {
        uint32_t pivot = items[(count - 1) / 2];
        int low = -1, high = count;
        for (;;) {
            do low++;
            while (items[low] < pivot);
            do high--;
            while (items[high] > pivot);
            if (low >= high) break;
            uint32_t saved = items[low];
            items[low] = items[high];
            items[high] = saved;
        }
        quicksort(items, high + 1);
        items += high + 1;
        count -= high + 1;
    }
    insertion_sort(items, count);
}

static void merge_sort(uint32_t *items, int count) {
    if (count <= SHORT_RUN) {
        insertion_sort(items, count);
        return;
    }
    int half = count / 2;
    merge_sort(items, half);
    merge_sort(items + half, count - half);
    for (int i = 0; i < half; i++) scratch[i] = items[i];
    for (int left = 0, right = half, out = 0; left < half; out++)
        items[out] =
            right < count && items[right] < scratch[left] ? items[right++] : scratch[left++];
}

static void sort_by_byte(uint32_t *to, const uint32_t *from, int count, int shift) {
    int starts[257] = {0};
    for (int i = 0; i < count; i++) starts[(from[i] >> shift & 255) + 1]++;
    for (int byte = 1; byte < 256; byte++) starts[byte] += starts[byte - 1];
    for (int i = 0; i < count; i++) to[starts[from[i] >> shift & 255]++] = from[i];
}

static void radix_sort(uint32_t *items, int count) {
    for (int shift = 0; shift < 32; shift += 16) {
        sort_by_byte(scratch, items, count, shift);
        sort_by_byte(items, scratch, count, shift + 8);
    }
}

static void try_sort(const char *name, void (*sort)(uint32_t *, int)) {
    uint32_t seed = 12345, checksum = 0;
    for (int i = 0; i < COUNT; i++) {
        seed ^= seed << 13, seed ^= seed >> 17, seed ^= seed << 5;
        numbers[i] = seed;
    }
    sort(numbers, COUNT);
    int inversions = 0;
    for (int i = 0; i < COUNT; i++) {
        inversions += i > 0 && numbers[i - 1] > numbers[i];
        checksum = checksum * 33 + numbers[i];
    }
    printf("%-10s %d out of order, checksum %08x\n", name, inversions, checksum);
}

int main(void) {
    try_sort("quicksort", quicksort);
    try_sort("merge sort", merge_sort);
    try_sort("radix sort", radix_sort);
    return 0;
}
