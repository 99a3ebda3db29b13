// The elements after a removed one are moved down with memcpy, though the two ranges overlap.
#include <stdio.h>
#include <string.h>

static int remove_at(int *items, int count, int index) {
    size_t bytes = (count - index - 1) * sizeof *items;
#ifdef FIXED
    memmove(&items[index], &items[index + 1], bytes);
#else
    memcpy(&items[index], &items[index + 1], bytes); // fault: overlap
#endif
    return count - 1;
}

int main(void) {
    int items[] = {2, 3, 4, 5, 7, 11, 13};
    int count = remove_at(items, 7, 2);
    for (int i = 0; i < count; i++)
        printf("%d\n", items[i]);
    return 0;
}
