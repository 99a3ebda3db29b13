/* Character classes as functions. Parentheses around a name keep its macro from expanding. */
#include "../internal.h"
#include <ctype.h>

PUBLIC int(isalnum)(int c) { return isalnum(c); }
PUBLIC int(isalpha)(int c) { return isalpha(c); }
PUBLIC int(isdigit)(int c) { return isdigit(c); }
PUBLIC int(isgraph)(int c) { return isgraph(c); }
PUBLIC int(islower)(int c) { return islower(c); }
PUBLIC int(isprint)(int c) { return isprint(c); }
PUBLIC int(isspace)(int c) { return isspace(c); }
PUBLIC int(isupper)(int c) { return isupper(c); }
PUBLIC int(isxdigit)(int c) { return isxdigit(c); }
PUBLIC int(tolower)(int c) { return tolower(c); }
PUBLIC int(toupper)(int c) { return toupper(c); }
PUBLIC int isblank(int c) { return c == ' ' || c == '\t'; }
PUBLIC int iscntrl(int c) { return (unsigned)c < ' ' || c == 127; }
PUBLIC int ispunct(int c) { return isgraph(c) && !isalnum(c); }
PUBLIC int isascii(int c) { return (unsigned)c < 128; }
PUBLIC int toascii(int c) { return c & 127; }
