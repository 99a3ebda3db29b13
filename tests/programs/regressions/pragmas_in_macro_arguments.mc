/* A pragma among a macro's arguments is obeyed, and is no part of their text. */
#include <stdio.h>

#define QUOTE(x) #x
#define JOIN(a, b) a##b
#define ANY(...) (0 __VA_OPT__(+1))
#define LIST(first, ...) {first, ##__VA_ARGS__, 9}
#define NOTHING() 5

int main(void) {
    puts(QUOTE(a
#pragma unroll
               b));
    int joined = JOIN(1,
#pragma pack(1)
                      2);
    struct packed { char c; int i; };
    int any = ANY(
#pragma unroll
    );
    int list[] = LIST(8,
#pragma unroll
    );
    int nothing = NOTHING(
#pragma pack()
    );
    struct plain { char c; int i; };
    printf("%d %d %d %d %zu %zu\n", joined, any, list[1], nothing, sizeof(struct packed), sizeof(struct plain));
}
