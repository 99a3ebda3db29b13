/* Alternative spellings of operators (C11 7.9). */
#ifndef _MCC_ISO646_H
#define _MCC_ISO646_H

#define and &&
#define and_eq &=
#define bitand &
#define bitor |
#define compl ~
#define not !
#define not_eq !=
#define or ||
#define or_eq |=
#define xor ^
#define xor_eq ^=

#endif
