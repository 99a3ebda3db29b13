/* Short options on the command line, for <unistd.h> and <getopt.h>. */
#ifndef _MCC_BITS_GETOPT_H
#define _MCC_BITS_GETOPT_H

extern char *optarg;
extern int optind, opterr, optopt;

int getopt(int, char *const[], const char *);

#endif
