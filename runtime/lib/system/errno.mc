/* The error number, and how failed system calls reach it. */
#include "../internal.h"

static int error_number;

PUBLIC int *__errno_location(void) { return &error_number; }

long __mcc_check(long result) {
    /* Linux keeps the last 4095 values for errors, so that addresses can be results too. */
    if ((unsigned long)result < -4095UL) return result;
    error_number = -result;
    return -1;
}
