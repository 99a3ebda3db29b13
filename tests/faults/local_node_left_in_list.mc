// push links a local variable into the list, which outlives the call.
#include <stdio.h>

struct node {
    int value;
    struct node *next;
};

static struct node *top;

static void push(int value) {
#ifdef FIXED
    static struct node pool[8];
    static int used;
    struct node *fresh = &pool[used++];
#else
    struct node local;
    struct node *fresh = &local;
#endif
    fresh->value = value;
    fresh->next = top;
    top = fresh;
}

int main(void) {
    push(7);
    printf("%d\n", top->value); // fault: use-after-return
    return 0;
}
