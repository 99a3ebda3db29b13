/* Common definitions (C11 7.19). */
#ifndef _MCC_STDDEF_H
#define _MCC_STDDEF_H

#include <bits/common.h>

typedef long ptrdiff_t;
typedef int wchar_t;
typedef struct {
    _Alignas(16) char __bytes[32];
} max_align_t;

#define offsetof(type, member) __builtin_offsetof(type, member)

#endif
