// Types, constants and scopes. Every assertion here also holds under gcc.
#pragma GCC diagnostic ignored "-Wparentheses"
#define SAME(a, b) _Static_assert((a) == (b), #a)
#define TYPE(value, type) _Static_assert(_Generic(value, type: 1, default: 0), #value)

TYPE(2147483648, long); TYPE(0x80000000, unsigned); TYPE(1ull, unsigned long long); TYPE(0b11, int);
TYPE('a', int); TYPE(u'a', unsigned short); TYPE(L"a", int *); TYPE("a", char *); TYPE(1.f, float);
TYPE(1u + 1L, long); TYPE(1UL + 1LL, unsigned long long); TYPE((char)1 << 1L, int); TYPE(1L + 1.f, float);
TYPE(1 ? (int *)0 : (void *)0, int *); TYPE(1 ? (const int *)0 : (void *)1, const void *);
SAME('\xff', 255); SAME((signed char)200, -56); SAME(-7 / 2, -3); SAME(-7 % 2, -1); SAME(-1 < 0u, 0);
SAME(-1L < 0u, 1); SAME(~0u >> 31, 1); SAME((int)-2.9, -2); SAME((_Bool)0.5, 1); SAME(0x1.8p1, 3);
SAME((float)16777217, 16777216); SAME(0.1f + 0.2f, 0.3f); SAME(0.1 + 0.2 == 0.3, 0);
SAME(sizeof "é", 3); SAME(sizeof L"é" "a", 12); SAME(sizeof u"😀", 6); SAME(sizeof "\u00e9\0", 4);
SAME(1 + 2 * 3 - 4 / 2 - 1, 4); SAME(1 | 6 ^ 3 & 5 == 5, 7); SAME(1 << 1 + 1 > 3 && 0 || 2 < 1 <= 0, 1);
SAME(sizeof(long double), 16); SAME(_Alignof(long double), 16); SAME(0 ?: 5, 5);
SAME(__builtin_clz(1), 31); SAME(__builtin_ctzl(8), 3); SAME(__builtin_bswap16(0x1234), 0x3412);
SAME(__builtin_types_compatible_p(const int[], int[3]), 1); SAME(__builtin_constant_p(2 + 2), 1);

enum Positive { ZERO, FIVE = 5, SIX };
enum Negative { MINUS = -1 };
enum Wide { WIDE = 1L << 40 };
enum __attribute__((packed)) Small { SMALL = 200 };
TYPE((enum Positive)0, unsigned); TYPE((enum Negative)0, int); TYPE(SIX, int); SAME(SIX, 6);
SAME(sizeof WIDE, 8); SAME(sizeof(enum Small), 1);

struct Bits { unsigned narrow : 31, full : 32; unsigned long wide : 3; } bits;
TYPE(bits.narrow + 0, int); TYPE(bits.full + 0, unsigned); TYPE(bits.wide + 0, int);

#define LAYOUT(size, alignment, ...) SAME(sizeof(__VA_ARGS__), size); SAME(_Alignof(__VA_ARGS__), alignment)
LAYOUT(8, 4, struct { char a; int b : 25; });
LAYOUT(5, 1, struct { char a; int : 0; char b; });
LAYOUT(5, 1, struct __attribute__((packed)) { char a; int b : 25; });
LAYOUT(5, 1, struct { char a; int b __attribute((__packed__)); });
LAYOUT(16, 16, struct { char a; } __attribute__((aligned)));
LAYOUT(64, 32, struct { char a; _Alignas(32) char b; });
LAYOUT(4, 4, struct { char a; int rest[]; });
LAYOUT(0, 1, struct {});
LAYOUT(3, 1, union { char a; int : 17; });
#pragma pack(push, 2)
LAYOUT(6, 2, struct { char a; int b : 25; });
LAYOUT(10, 2, struct { char a; long b; });
#pragma pack(pop)
LAYOUT(16, 8, struct { char a; long b; });

struct Outer { char a; struct { short b; union { int c[4]; long d; }; }; };
SAME(__builtin_offsetof(struct Outer, c[2]), 24);
SAME((unsigned long)&((struct Outer *)0)->d, 16);

typedef long T;
int takes_function(int(T));
TYPE(takes_function, int (*)(int (*)(long)));
int (*returns_array(void))[];
int (*returns_array(void))[3];
SAME(sizeof *returns_array(), 12);

T scopes(char T) {
    SAME(sizeof(T), 1);
    { typedef short T; T value = 0; SAME(sizeof value, 2); (void)value; }
    for (typeof(1.0) T = 0; T < 1; T++) { SAME(sizeof T, 8); }
T:  if (T--) goto T;
    return T;
}
T after_the_function;
