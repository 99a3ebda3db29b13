/* Character classes of the "C" locale (C11 7.4). */
#ifndef _MCC_CTYPE_H
#define _MCC_CTYPE_H

int isalnum(int);
int isalpha(int);
int isblank(int);
int iscntrl(int);
int isdigit(int);
int isgraph(int);
int islower(int);
int isprint(int);
int ispunct(int);
int isspace(int);
int isupper(int);
int isxdigit(int);
int tolower(int);
int toupper(int);
int isascii(int);
int toascii(int);

/* A range test costs less than a call, so the common classes are also macros. */
#define isalpha(c) (((unsigned)(c) | 32) - 'a' < 26)
#define isdigit(c) ((unsigned)(c) - '0' < 10)
#define isgraph(c) ((unsigned)(c) - '!' < 94)
#define islower(c) ((unsigned)(c) - 'a' < 26)
#define isprint(c) ((unsigned)(c) - ' ' < 95)
#define isupper(c) ((unsigned)(c) - 'A' < 26)
#define isalnum(c) __mcc_isalnum(c)
#define isspace(c) __mcc_isspace(c)
#define isxdigit(c) __mcc_isxdigit(c)
#define tolower(c) __mcc_tolower(c)
#define toupper(c) __mcc_toupper(c)

static __inline int __mcc_isalnum(int __c) { return isalpha(__c) | isdigit(__c); }
static __inline int __mcc_isspace(int __c) { return (__c == ' ') | ((unsigned)__c - '\t' < 5); }
static __inline int __mcc_isxdigit(int __c) { return isdigit(__c) | ((__c | 32U) - 'a' < 6); }
static __inline int __mcc_tolower(int __c) { return __c + (isupper(__c) << 5); }
static __inline int __mcc_toupper(int __c) { return __c - (islower(__c) << 5); }

#endif
