// Such an assignment stores floats, unless the target may be read as another type.
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#define APART __attribute__((noinline))

typedef struct { float x, y; } pair;
typedef struct __attribute__((may_alias)) { float x, y; } loose_pair;
typedef struct __attribute__((packed)) { char tag; pair inside; } packed;
typedef union { pair floats; uint32_t bits[2]; } either;

APART uint32_t into_union(either *to, const pair *from) {
    to->bits[1] = 1;
    to->floats = *from;
    return to->bits[1];
}

APART uint32_t through_may_alias(uint32_t *bits, loose_pair *to, const loose_pair *from) {
    bits[1] = 1;
    *to = *from;
    return bits[1];
}

APART void out_of_union(pair *to, either *from) {
    from->bits[0] = 0x7fa00001; // a signalling NaN
    *to = from->floats;
}

APART void into_packed(packed *to, const pair *from) { to->inside = *from; }

int main(void) {
    pair two = {1, 2}, copy;
    loose_pair four = {3, 4};
    either both;
    packed odd;
    uint32_t bits[2];
    printf("%x %x\n", into_union(&both, &two), through_may_alias(bits, (loose_pair *)bits, &four));
    out_of_union(&copy, &both);
    memcpy(bits, &copy, sizeof bits);
    into_packed(&odd, &two);
    printf("%x %x %g\n", bits[0], bits[1], odd.inside.y);
    return 0;
}
