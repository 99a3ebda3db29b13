// A typedef hides a pointer, so the node gets only as many bytes as a pointer has.
#include <stdio.h>
#include <stdlib.h>

typedef struct node {
    int value;
    struct node *next;
} *List;

static List push(List rest, int value) {
#ifdef FIXED
    List node = malloc(sizeof(struct node));
#else
    List node = malloc(sizeof(List));
#endif
    node->value = value;
    node->next = rest; // fault: out-of-bounds
    return node;
}

int main(void) {
    List list = push(push(NULL, 2), 1);
    printf("%d %d\n", list->value, list->next->value);
    free(list->next);
    free(list);
    return 0;
}
