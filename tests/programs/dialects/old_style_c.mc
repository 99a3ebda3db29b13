/* Definitions without prototypes, implicit types, undeclared functions, and GNU's older `inline`. */
typedef struct { long a, b, c; } triple;
static count;
*cursor, table[3] = { 7, 8, 9 };
int narrow(char, float);
extern declared_by_names(a, b);

/* The arguments arrive promoted, and are narrowed on entry. */
double mixed(c, f, s, unnamed_type) float f; char c; register short s; {
    return c + f + s + unnamed_type + sizeof c * 1000 + sizeof f * 10000;
}
int narrow(c, f) char c; float f; { return c * f; }
long sum(t, n, rows) int n; triple t; int rows[][n]; { return t.a + t.c + sizeof *rows + rows[1][1]; }
twice(x) { register i; const two = 2; for (i = 0; i < two; i++) count += x; return count; }
int (*choose(which))() int which; { return which ? twice : 0; }
no_value(x) { if (x) return; return 5; }
triple after_shadowing = { 1, 2, 3 };

#define SETTER(name) static name; set() { name = 4; }
SETTER(hidden)

extern inline replaced() { return 1; }
replaced() { return 2; }
inline exported() { return 3; }
int (*volatile exported_address)() = exported;

main(argc, argv) char **argv; {
    static grid[2][2] = { { 1, 2 }, { 3, 4 } };
    char *text = (char *) malloc(8);
    cursor = table + 1;
    printf("%g %d\n", mixed(257, 0.1, 65539, 4), narrow(3, 2.5));
    printf("%ld %d %d\n", sum(after_shadowing, 2, grid), (*choose(1))(*cursor), no_value(0));
    no_value(1);
    set();
    later(hidden);
    printf("%s %g %d %d\n", strcpy(text, "old"), sqrt(49), replaced(), exported_address());
    return argc - 1;
}

void later(x) { printf("later %d\n", x); }
