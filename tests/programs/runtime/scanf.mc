/* The scanf family, on strings and on standard input. */
#include "support.h"

static void integers(const char *text, const char *format) {
    int a = -1, b = -1, c = -1, count = sscanf(text, format, &a, &b, &c);
    printf("\"%s\" by \"%s\": %d (%d %d %d)\n", text, format, count, a, b, c);
}

static void words(const char *text, const char *format) {
    char a[16] = "", b[16] = "";
    int count = sscanf(text, format, a, b);
    printf("\"%s\" by \"%s\": %d [%s] [%s]\n", text, format, count, a, b);
}

int main(void) {
    integers("1 -2 +3", "%d%d%d");
    integers("0x1f 017 -9", "%i %i %i");
    integers("ff 0XA 17", "%x %X %o");
    integers("123456", "%2d%3d%n");
    integers("1,2;3", "%d,%d,%d");
    integers("5 % 6", "%d%%%d");
    integers("7 8 9", "%*d %d%n");
    integers("", "%d");
    integers("  ", " x%d");
    integers("x", "%d");
    integers("-", "%d");
    integers("4", "%d %d");
    words("  hello world", "%s%3s");
    words(" ab", "%c%2c");
    words("key = some value", "%[a-z] = %[^\n]");
    words("]-]x9", "%[]-]%[^0-9]");
    words("abc", "%[0-9]");

    signed char tiny;
    short small;
    long long large;
    size_t size;
    void *pointer;
    CHECK(sscanf("-5 300 -9000000000 77 0x10", "%hhd%hd%lld%zu%p", &tiny, &small, &large, &size,
                 &pointer) == 5);
    printf("%d %d %lld %zu %p\n", tiny, small, large, size, pointer);

    static const char *const reals[] = {
        "1.5",
        "-.25e2x",
        "0x1.8p3",
        "0",
        "INF",
        "infinity!",
        "nan",
        "1e400",
        "+.",
        "e5",
        "0.1000000000000000055511151231257827021181583404541015625000000000000000001"};
    for (size_t i = 0; i < COUNT_OF(reals); i++) {
        double wide = -1;
        float narrow = -1;
        int read = -1, count = sscanf(reals[i], "%lf%n", &wide, &read);
        sscanf(reals[i], "%4g", &narrow);
        printf("%d %a %a %d\n", count, wide, narrow, read);
    }

    char name[16];
    double weight;
    for (int age; scanf("%15s %d %lf", name, &age, &weight) == 3;)
        printf("%s/%d/%g\n", name, age, weight);
    printf("stopped at '%c'\n", getchar());
    CHECK(scanf("%*s") == 0 && fscanf(stdin, "%15s", name) == EOF && feof(stdin));
}
