/* The parts of a path (POSIX). Both functions may write to their argument. */
#ifndef _MCC_LIBGEN_H
#define _MCC_LIBGEN_H

char *basename(char *);
char *dirname(char *);

#endif
