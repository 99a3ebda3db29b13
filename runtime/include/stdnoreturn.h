/* Functions that do not return (C11 7.23). */
#ifndef _MCC_STDNORETURN_H
#define _MCC_STDNORETURN_H

#define noreturn _Noreturn

#endif
