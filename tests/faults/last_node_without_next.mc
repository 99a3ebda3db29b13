// The next pointer of the last node is never set to NULL.
#include <stdio.h>
#include <stdlib.h>

struct node {
    int value;
    struct node *next;
};

int main(void) {
    struct node *head = malloc(sizeof *head);
    head->value = 1;
    head->next = malloc(sizeof *head);
    head->next->value = 2;
#ifdef FIXED
    head->next->next = NULL;
#endif
    while (head != NULL) { // fault: uninitialised
        struct node *rest = head->next;
        printf("%d\n", head->value);
        free(head);
        head = rest;
    }
    return 0;
}
