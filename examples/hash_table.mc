/* A growing hash table with linear probing: 64-bit multiplies, wide constants that are costly to
 * rebuild, and struct fields that stores through other pointers might change. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* A key of zero marks an empty slot. */
struct slot {
    uint64_t key;
    long value;
};

struct table {
    struct slot *slots;
    size_t capacity, count; /* The capacity is a power of two. */
};

static uint64_t scramble(uint64_t x) {
    x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 29) * 0xd6e8feb86659fd93;
    return x ^ x >> 32;
}

/* The slot that holds the key, or the empty one where it belongs. */
static struct slot *find(const struct table *table, uint64_t key) {
    size_t mask = table->capacity - 1, at = scramble(key) & mask;
    while (table->slots[at].key != 0 && table->slots[at].key != key) at = (at + 1) & mask;
    return &table->slots[at];
}

static void resize(struct table *table, size_t capacity) {
    struct table larger = {calloc(capacity, sizeof(struct slot)), capacity, table->count};
    if (!larger.slots) exit(EXIT_FAILURE);
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].key) *find(&larger, table->slots[i].key) = table->slots[i];
    free(table->slots);
    *table = larger;
}

static void add(struct table *table, uint64_t key, long amount) {
    if (4 * table->count >= 3 * table->capacity) resize(table, 2 * table->capacity);
    struct slot *slot = find(table, key);
    if (!slot->key) {
        *slot = (struct slot){key, 0};
        table->count++;
    }
    slot->value += amount;
}

/* Moves later entries back into the hole, so that no probe stops short of its key. */
static void erase(struct table *table, uint64_t key) {
    size_t mask = table->capacity - 1, hole = find(table, key) - table->slots;
    if (!table->slots[hole].key) return;
    for (size_t at = (hole + 1) & mask; table->slots[at].key; at = (at + 1) & mask) {
        size_t home = scramble(table->slots[at].key);
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            table->slots[hole] = table->slots[at];
            hole = at;
        }
    }
    table->slots[hole] = (struct slot){0, 0};
    table->count--;
}

int main(void) {
    struct table table = {0};
    long found = 0;
    resize(&table, 16);
    for (long step = 0; step < 100000; step++) {
        uint64_t key = 1 + scramble(step) % 16384;
        if (step % 4 == 0) erase(&table, key);
        else if (step % 4 == 1) found += find(&table, key)->value;
        else add(&table, key, step);
    }
    printf("%zu keys in %zu slots; the look-ups total %ld\n", table.count, table.capacity, found);
    free(table.slots);
    return 0;
}
