/* Huffman coding: variable shifts when packing bits, and a chain of dependent loads when walking
 * the tree to unpack them. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { SIZE = 60000, SYMBOLS = 256, NODES = 2 * SYMBOLS - 1 };

/* The first SYMBOLS nodes are the leaves. A weight of zero marks a node that is not a root. */
static struct node {
    int weight;
    short children[2];
} nodes[NODES];

static struct code {
    uint32_t bits;
    int length;
} codes[SYMBOLS];

static uint8_t text[SIZE], packed[SIZE + 1], unpacked[SIZE];

/* Removes the lightest root and adds its weight to `parent`. Returns it, or -1 if none is left. */
static int adopt_lightest(int parent) {
    int best = -1;
    for (int i = 0; i < parent; i++)
        if (nodes[i].weight && (best < 0 || nodes[i].weight < nodes[best].weight)) best = i;
    if (best >= 0) {
        nodes[parent].weight += nodes[best].weight;
        nodes[best].weight = 0;
    }
    return best;
}

static int build_tree(void) {
    for (int i = 0; i < SIZE; i++) nodes[text[i]].weight++;
    for (int parent = SYMBOLS;; parent++) {
        nodes[parent].children[0] = adopt_lightest(parent);
        nodes[parent].children[1] = adopt_lightest(parent);
        if (nodes[parent].weight == SIZE) return parent;
    }
}

static void assign_codes(int node, uint32_t bits, int length) {
    if (node < SYMBOLS) {
        codes[node] = (struct code){bits, length};
        return;
    }
    for (uint32_t bit = 0; bit < 2; bit++)
        assign_codes(nodes[node].children[bit], bits | bit << length, length + 1);
}

static int encode(void) {
    uint64_t pending = 0;
    int pending_count = 0, size = 0;
    for (int i = 0; i < SIZE; i++) {
        struct code code = codes[text[i]];
        pending |= (uint64_t)code.bits << pending_count;
        for (pending_count += code.length; pending_count >= 8; pending_count -= 8) {
            packed[size++] = pending;
            pending >>= 8;
        }
    }
    if (pending_count) packed[size++] = pending;
    return size;
}

static void decode(int root) {
    unsigned position = 0;
    for (int i = 0; i < SIZE; i++) {
        int node = root;
        for (; node >= SYMBOLS; position++)
            node = nodes[node].children[packed[position / 8] >> position % 8 & 1];
        unpacked[i] = node;
    }
}

int main(void) {
    /* A product of random numbers is usually small, so the symbols are far from equally common. */
    uint64_t seed = 7;
    for (int i = 0; i < SIZE; i++) {
        seed = seed * 6364136223846793005 + 1;
        text[i] = (seed >> 56) * (seed >> 48 & 255) * (seed >> 40 & 255) >> 17;
    }
    int root = build_tree();
    assign_codes(root, 0, 0);
    int size = encode();
    decode(root);
    printf("symbol 0 takes %d bits and symbol 100 takes %d\n", codes[0].length, codes[100].length);
    printf("%d bytes became %d, and came back %s\n", SIZE, size,
           memcmp(text, unpacked, SIZE) ? "damaged" : "intact");
    return 0;
}
