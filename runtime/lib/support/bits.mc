/* The operations on bits that gcc and clang leave to a library on a processor without Zbb.
 *
 * In a name, `si`, `di` and `ti` stand for 32, 64 and 128 bits. mcc expands the built-in functions
 * in place, so these do not call themselves. */
#include "../binary128.h"

PUBLIC int __clzsi2(uint32_t x) { return __builtin_clz(x); }
PUBLIC int __clzdi2(uint64_t x) { return __builtin_clzl(x); }
PUBLIC int __clzti2(struct wide x) { return x.high ? __clzdi2(x.high) : 64 + __clzdi2(x.low); }

PUBLIC int __ctzsi2(uint32_t x) { return __builtin_ctz(x); }
PUBLIC int __ctzdi2(uint64_t x) { return __builtin_ctzl(x); }
PUBLIC int __ctzti2(struct wide x) { return x.low ? __ctzdi2(x.low) : 64 + __ctzdi2(x.high); }

PUBLIC int __ffssi2(uint32_t x) { return x ? __ctzsi2(x) + 1 : 0; }
PUBLIC int __ffsdi2(uint64_t x) { return x ? __ctzdi2(x) + 1 : 0; }
PUBLIC int __ffsti2(struct wide x) { return wide_is_zero(x) ? 0 : __ctzti2(x) + 1; }

PUBLIC int __popcountsi2(uint32_t x) { return __builtin_popcount(x); }
PUBLIC int __popcountdi2(uint64_t x) { return __builtin_popcountl(x); }
PUBLIC int __popcountti2(struct wide x) { return __popcountdi2(x.low) + __popcountdi2(x.high); }

PUBLIC int __paritysi2(uint32_t x) { return __popcountsi2(x) & 1; }
PUBLIC int __paritydi2(uint64_t x) { return __popcountdi2(x) & 1; }
PUBLIC int __parityti2(struct wide x) { return __paritydi2(x.low ^ x.high); }

/* How many bits after the sign bit are copies of it. */
PUBLIC int __clrsbdi2(int64_t x) { return __clzdi2((uint64_t)(x < 0 ? ~x : x) << 1 | 1); }
PUBLIC int __clrsbsi2(int32_t x) { return __clrsbdi2(x) - 32; }

PUBLIC int32_t __bswapsi2(int32_t x) { return __builtin_bswap32(x); }
PUBLIC int64_t __bswapdi2(int64_t x) { return __builtin_bswap64(x); }
