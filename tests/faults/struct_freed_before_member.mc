// A struct is freed first, and then read to free the array that it owns.
#include <stdio.h>
#include <stdlib.h>

struct vector {
    int length;
    double *data;
};

static void destroy(struct vector *v) {
#ifdef FIXED
    free(v->data);
    free(v);
#else
    free(v);
    free(v->data); // fault: use-after-free
#endif
}

int main(void) {
    struct vector *v = malloc(sizeof *v);
    v->length = 3;
    v->data = calloc(v->length, sizeof *v->data);
    printf("%d elements, the first %g\n", v->length, v->data[0]);
    destroy(v);
    return 0;
}
