/* Requests to devices. */
#ifndef _MCC_SYS_IOCTL_H
#define _MCC_SYS_IOCTL_H

int ioctl(int, unsigned long, ...);

#endif
