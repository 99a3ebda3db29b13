// One use of each kind of statement, operator, initialiser and built-in.
int printf(const char *, ...);
typedef struct Point { float x, y; } Point;
struct __attribute__((packed)) Header { char kind; long size : 41; unsigned flags : 3; short words[2]; };
union Number { int whole; double real; };
static const char *const names[] = { [2] = "two", "three", [0 ... 1] = "few" };
int (*table[2])(const char *, ...) = { printf };

static Point middle(Point a, Point b) { return (Point){ .y = (a.y + b.y) / 2, .x = (a.x + b.x) / 2 }; }

static long sum(int count, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, count);
    long total = 0;
    while (count-- > 0) total += __builtin_va_arg(list, int) + __builtin_va_arg(list, Point).x;
    __builtin_va_end(list);
    return total;
}

int main(int argc, char **argv) {
    struct Header header = { 'h', -5, .words[1] = 2 }, *pointer = &header;
    union Number number = { .real = 1.5 };
    Point corners[3] = { 1, 2, { 3, 4 } };
    char text[8] = "abc";
    static int calls;
    pointer->size += header.flags++ << 2;
    for (int i = 0; i < argc && argv[i]; i++) {
        switch (*argv[i]) {
        case 'a' ... 'z': calls++;
        case 1000 ... 9000: continue;
        default: break;
        }
        do corners[i % 3] = argc > 1 ? corners[0] : middle(corners[1], corners[2]); while (!number.whole);
    }
    if (__builtin_expect(__builtin_mul_overflow(argc, header.size, &calls), 0)) goto done;
    else calls = ({ int twice = calls * 2; twice ?: ~twice; }) || &corners[argc] - corners >= 1;
    table[0]("%s %s %ld\n", names[calls & 3], text, sum(1, sizeof text > 4, corners[0]));
done:
    return -calls, 0;
}
