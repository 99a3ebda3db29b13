// The tail of a circular queue never wraps round, so it indexes past the member array.
#include <stdio.h>

struct queue {
    int items[4];
    int head, tail;
};

static void enqueue(struct queue *q, int value) {
    q->items[q->tail] = value; // fault: out-of-bounds
#ifdef FIXED
    q->tail = (q->tail + 1) % 4;
#else
    q->tail = q->tail + 1;
#endif
}

int main(void) {
    struct queue q = {{0}, 0, 0};
    for (int job = 1; job <= 5; job++) {
        enqueue(&q, job);
        printf("serving %d\n", q.items[q.head]);
        q.head = (q.head + 1) % 4;
    }
    return 0;
}
