// Correct C that a checker could take for faulty.
#include <alloca.h>
#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct padded { char flag; long number; unsigned low : 3, high : 5; };
struct named { int id; char name[8]; int age; };
struct message { int length; char text[1]; };
static int table[4] = {1, 2, 3, 4}, *const past = table + 4;
static const char *words[] = {"one", "three"};
static jmp_buf escape;

static struct padded half_set(void) {
    struct padded result;
    result.flag = 1, result.low = 2;
    return result;
}

static int no_result(int n) { if (n) return 1; }

static void leave(int depth) {
    int local[2] = {depth, depth}, *p = local;
    if (*p == 0) longjmp(escape, 1);
    leave(p[1] - 1);
}

int main(void) {
    struct padded copy = half_set();
    long sum = copy.flag + copy.low + past[-1] + strlen(words[1]);
    no_result(0);

    struct named person = {1, "Ada", 36};
    char *name = person.name;
    sum += ((struct named *)(name - offsetof(struct named, name)))->age;

    struct message *message = malloc(sizeof *message + 20);
    strcpy(message->text, "longer than one");
    uintptr_t marked = (uintptr_t)message | 1;
    sum += ((struct message *)(marked & ~(uintptr_t)1))->text[14];

    // A pointer that is kept across `realloc`, once the program has seen that the block stayed.
    char *start = malloc(16), *cursor = start + 2, *moved = realloc(start, 8);
    if (moved != start) cursor = moved + 2;
    *cursor = 5;
    int grid[2][3] = {{0}};
    for (int *cell = &grid[0][0]; cell < &grid[2][0]; cell++) sum += *cell;
    for (int n = 1; n < 4; n++) {
        int varying[n], *extra = alloca(n * sizeof *extra);
        varying[n - 1] = extra[n - 1] = n;
        sum += varying[n - 1];
    }
    if (!setjmp(escape)) leave(3);

    sum += ((char *)&person + (name - (char *)&person))[8] - 36;
    FILE *file = tmpfile();
    fwrite(&copy, sizeof copy, 1, file);
    fprintf(file, "%x", 0xdeadbeefUL);
    fclose(file);
    // The table of dead objects turns over, and the pointer that was kept must outlive that.
    for (int i = 0; i < 40000; i++) free(malloc(1));
    free(realloc(malloc(1 << 29), 1 << 30));

    char line[20], *rest;
    strcpy(line, "a,b");
    for (char *token = strtok_r(line, ",", &rest); token; token = strtok_r(NULL, ",", &rest)) sum += *token;
    printf("%ld %d\n", sum + *cursor, 1 << 31 < 0);
    free(moved), free(message);
}
