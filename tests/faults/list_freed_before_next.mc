// The loop that frees a list reads each node's next pointer after freeing the node.
#include <stdio.h>
#include <stdlib.h>

struct node {
    int value;
    struct node *next;
};

int main(void) {
    struct node *head = NULL;
    for (int i = 1; i <= 3; i++) {
        struct node *fresh = malloc(sizeof *fresh);
        *fresh = (struct node){i, head};
        head = fresh;
    }
#ifdef FIXED
    for (struct node *p = head, *next; p != NULL; p = next) {
        next = p->next;
#else
    for (struct node *p = head; p != NULL; p = p->next) { // fault: use-after-free
#endif
        printf("%d\n", p->value);
        free(p);
    }
    return 0;
}
