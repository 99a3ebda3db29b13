// A 32-bit field one byte into a packet is read through a cast pointer.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    unsigned char *packet = malloc(16);
    uint32_t sent = 300, length;
    packet[0] = 'D';
    memcpy(packet + 1, &sent, sizeof sent);
#ifdef FIXED
    memcpy(&length, packet + 1, sizeof length);
#else
    length = *(uint32_t *)(packet + 1); // fault: misaligned
#endif
    printf("type %c, length %u\n", packet[0], (unsigned)length);
    free(packet);
    return 0;
}
