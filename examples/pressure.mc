/* Register pressure: eight running values, a pointer and a bound are all live around one loop.
 *
 * With every register available, `mix` never touches the stack. Compare `mcc -S pressure.mc` with
 * `mcc -S --regs 4 pressure.mc` to see which values the allocator spills, and where. */
#include <stdio.h>

__attribute__((noinline)) unsigned long mix(const unsigned long *data, int count) {
    unsigned long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
    for (int i = 0; i < count; i++) {
        a += data[i] ^ h;
        b ^= a >> 3;
        c += b;
        d ^= c << 5;
        e += d;
        f ^= e >> 7;
        g += f;
        h ^= g << 1;
    }
    return a ^ b ^ c ^ d ^ e ^ f ^ g ^ h;
}

int main(void) {
    unsigned long data[1000];
    for (int i = 0; i < 1000; i++) data[i] = i * i;
    printf("%016lx\n", mix(data, 1000));
    return 0;
}
