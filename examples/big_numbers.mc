/* Arithmetic on numbers of thousands of digits: a factorial, a Fibonacci number and a square.
 * Carries chain each step to the last, and dividing by the constant base rewards a multiply in its
 * place. */
#include <stdint.h>
#include <stdio.h>

enum { BASE = 1000000000, LIMBS = 1400 };

/* Nine decimal digits to a limb, least significant first. The limbs past `length` are zero. */
struct number {
    int length;
    uint32_t limbs[LIMBS];
};

static void add(struct number *sum, const struct number *term) {
    uint32_t carry = 0;
    int i = 0;
    for (; i < term->length || carry; i++) {
        uint32_t limb = sum->limbs[i] + term->limbs[i] + carry;
        carry = limb >= BASE;
        sum->limbs[i] = carry ? limb - BASE : limb;
    }
    if (i > sum->length) sum->length = i;
}

static void scale(struct number *number, uint32_t factor) {
    uint64_t carry = 0;
    for (int i = 0; i < number->length; i++) {
        carry += (uint64_t)number->limbs[i] * factor;
        number->limbs[i] = carry % BASE;
        carry /= BASE;
    }
    if (carry) number->limbs[number->length++] = carry;
}

/* The product must start as zero. */
static void multiply(struct number *product, const struct number *a, const struct number *b) {
    for (int i = 0; i < a->length; i++) {
        uint64_t carry = 0;
        for (int j = 0; j < b->length; j++) {
            carry += product->limbs[i + j] + (uint64_t)a->limbs[i] * b->limbs[j];
            product->limbs[i + j] = carry % BASE;
            carry /= BASE;
        }
        product->limbs[i + b->length] = carry;
    }
    product->length = a->length + b->length;
    if (product->limbs[product->length - 1] == 0) product->length--;
}

static void describe(const char *name, const struct number *number) {
    int digit_sum = 0;
    for (int i = 0; i < number->length; i++)
        for (uint32_t limb = number->limbs[i]; limb; limb /= 10) digit_sum += limb % 10;
    const uint32_t *top = &number->limbs[number->length - 1];
    printf("%-14s %u%09u... (%d limbs, digit sum %d)\n", name, top[0], top[-1], number->length,
           digit_sum);
}

int main(void) {
    static struct number factorial = {1, {1}}, square, even = {1, {0}}, odd = {1, {1}};
    for (uint32_t n = 2; n <= 1200; n++) scale(&factorial, n);
    describe("1200!", &factorial);
    multiply(&square, &factorial, &factorial);
    describe("its square", &square);
    for (int n = 0; n < 5000; n += 2) {
        add(&even, &odd);
        add(&odd, &even);
    }
    describe("Fibonacci 5000", &even);
    return 0;
}
