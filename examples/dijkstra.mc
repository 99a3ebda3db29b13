/* Dijkstra's shortest paths with a binary heap: indexed loads that feed comparisons, and small
 * structs copied by value. */
#include <limits.h>
#include <stdint.h>
#include <stdio.h>

enum { VERTICES = 4000, DEGREE = 6 };

static struct edge {
    int target, length;
} edges[VERTICES][DEGREE];

/* A vertex is queued anew whenever its distance falls, so at most once for each edge. */
static struct entry {
    int distance, vertex;
} heap[VERTICES * DEGREE + 1];

static int heap_size, distances[VERTICES];

static void push(struct entry entry) {
    int at = heap_size++;
    for (; at > 0 && heap[(at - 1) / 2].distance > entry.distance; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

static struct entry pop(void) {
    struct entry nearest = heap[0], last = heap[--heap_size];
    int at = 0;
    for (int child = 1; child < heap_size; at = child, child = 2 * at + 1) {
        if (child + 1 < heap_size && heap[child + 1].distance < heap[child].distance) child++;
        if (heap[child].distance >= last.distance) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return nearest;
}

static void find_distances(int source) {
    for (int vertex = 0; vertex < VERTICES; vertex++) distances[vertex] = INT_MAX;
    distances[source] = 0;
    push((struct entry){0, source});
    while (heap_size > 0) {
        struct entry current = pop();
        if (current.distance > distances[current.vertex]) continue;
        for (int i = 0; i < DEGREE; i++) {
            struct edge edge = edges[current.vertex][i];
            int distance = current.distance + edge.length;
            if (distance < distances[edge.target]) {
                distances[edge.target] = distance;
                push((struct entry){distance, edge.target});
            }
        }
    }
}

int main(void) {
    /* The first edges form a ring, so that every vertex can be reached. */
    uint32_t seed = 99;
    for (int vertex = 0; vertex < VERTICES; vertex++)
        for (int i = 0; i < DEGREE; i++) {
            seed = seed * 22695477 + 1;
            int target = i == 0 ? vertex + 1 : (int)(seed >> 8 & 0xffff);
            edges[vertex][i] = (struct edge){target % VERTICES, 1 + (seed >> 24)};
        }

    for (int source = 0; source < VERTICES; source += 1000) {
        find_distances(source);
        long total = 0;
        int farthest = 0;
        for (int vertex = 0; vertex < VERTICES; vertex++) {
            total += distances[vertex];
            if (distances[vertex] > distances[farthest]) farthest = vertex;
        }
        printf("from %4d: total %ld, farthest %d at %d\n", source, total, farthest,
               distances[farthest]);
    }
    return 0;
}
