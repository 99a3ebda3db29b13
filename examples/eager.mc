/* Scheduling against allocation: a scheduler that starts every product at once runs out of registers.
 *
 * In the order written, the loop needs few. docs/tutorial.md follows it with `--regs 7`. */
#include <stdio.h>

typedef unsigned long word;

__attribute__((noinline)) word digest(const word *p, const word *end, word key) {
    word sum = 0;
    for (; p != end; p += 8) {
        word a = p[0] * key;
        sum = (sum ^ sum >> 7) + a;
        word b = p[1] * key;
        sum = (sum ^ sum >> 7) + b;
        word c = p[2] * key;
        sum = (sum ^ sum >> 7) + c;
        word d = p[3] * key;
        sum = (sum ^ sum >> 7) + d;
        word e = p[4] * key;
        sum = (sum ^ sum >> 7) + e;
        word f = p[5] * key;
        sum = (sum ^ sum >> 7) + f;
        word g = p[6] * key;
        sum = (sum ^ sum >> 7) + g;
        word h = p[7] * key;
        sum = (sum ^ sum >> 7) + h;
    }
    return sum;
}

int main(void) {
    static word data[8000];
    for (int i = 0; i < 8000; i++) data[i] = i * i;
    printf("%016lx\n", digest(data, data + 8000, 40503));
    return 0;
}
