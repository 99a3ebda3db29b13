/* The definitions that main.c uses. */
int counter = 5, table[2000] = { [1999] = 5 };
const char *const names[] = { "one", "two" };
long shared;

int overridden(void) { return 2; }
__attribute__((noinline)) int twice(int x) { return 2 * x; }

int classify(int kind)
{
    switch (kind) {
    case 0: return counter++;
    case 1: return twice(counter) + 1;
    case 2: shared = 77; return 3;
    case 3: return twice(4);
    case 4: counter += 3; return table[kind];
    case 5: return names[0][0];
    case 6: return twice(twice(1));
    default: return -1;
    }
}
