/* Text to compress: words of a made-up language, the common ones short, with numbers among them. */
#include <stddef.h>

static void make_sample(unsigned char *text, size_t size) {
    static const char *const syllables[] = {"ka", "ri", "to", "men", "sul", "a", "ve", "dor", "ni", "o", "pla", "est"};
    unsigned long state = 1;
    for (size_t at = 0; at < size;) {
        state = state * 6364136223846793005UL + 1442695040888963407UL;
        unsigned word = (state >> 40) % (2U << (state >> 33) % 13);
        do {
            for (const char *letter = syllables[word % 12]; *letter && at < size; letter++) text[at++] = *letter;
        } while (word /= 12);
        for (unsigned number = state >> 20 & 0xfff; state >> 60 == 0 && number && at < size; number /= 10)
            text[at++] = '0' + number % 10;
        if (at < size) text[at++] = (state >> 28) % 11 ? ' ' : '\n';
    }
}
