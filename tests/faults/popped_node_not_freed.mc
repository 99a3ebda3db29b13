// Popping a stack unlinks the top node but does not free it.
#include <stdio.h>
#include <stdlib.h>

struct node {
    int value;
    struct node *below;
};

int main(void) {
    struct node *top = NULL;
    for (int i = 1; i <= 4; i++) {
        struct node *fresh = malloc(sizeof *fresh); // fault: leak
        fresh->value = i * i;
        fresh->below = top;
        top = fresh;
    }
    while (top != NULL) {
        struct node *popped = top;
        top = popped->below;
        printf("%d\n", popped->value);
#ifdef FIXED
        free(popped);
#endif
    }
    return 0;
}
