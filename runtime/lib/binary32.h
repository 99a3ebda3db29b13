/* A float as its bits. */
#ifndef MCC_BINARY32_H
#define MCC_BINARY32_H

#include "internal.h"

union binary32 {
    float value;
    uint32_t bits;
};

#endif
