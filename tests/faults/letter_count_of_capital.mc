// A capital letter minus 'a' is negative, and indexes far before the global table.
#include <ctype.h>
#include <stdio.h>

int counts[26];

static void tally(int *table, const char *word) {
    for (; *word; word++) {
#ifdef FIXED
        int letter = tolower((unsigned char)*word) - 'a';
#else
        int letter = *word - 'a';
#endif
        table[letter]++; // fault: out-of-bounds
    }
}

int main(void) {
    tally(counts, "Mississippi");
    printf("m %d, s %d\n", counts['m' - 'a'], counts['s' - 'a']);
    return 0;
}
