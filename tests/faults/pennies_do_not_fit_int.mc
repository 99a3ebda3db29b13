// A large sum of money is converted from a double to an int that cannot hold it.
#include <stdio.h>

int main(void) {
    double pounds = 1000000.0;
    for (int year = 0; year < 60; year++)
        pounds *= 1.07;
#ifdef FIXED
    long pennies = (long)(pounds * 100);
#else
    long pennies = (int)(pounds * 100); // fault: conversion
#endif
    printf("%ld pennies\n", pennies);
    return 0;
}
