/* The origins of a seek, for <stdio.h> and <unistd.h>. */
#ifndef _MCC_BITS_SEEK_H
#define _MCC_BITS_SEEK_H

#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

#endif
