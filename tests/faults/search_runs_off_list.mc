// The search reads a node's value before it tests that there is a node.
#include <stdio.h>

struct node {
    int value;
    struct node *next;
};

static int contains(const struct node *p, int wanted) {
#ifdef FIXED
    while (p != NULL && p->value != wanted)
#else
    while (p->value != wanted && p != NULL) // fault: null-pointer
#endif
        p = p->next;
    return p != NULL;
}

int main(void) {
    struct node c = {30, NULL}, b = {20, &c}, a = {10, &b};
    printf("%d\n", contains(&a, 20));
    printf("%d\n", contains(&a, 25));
    return 0;
}
