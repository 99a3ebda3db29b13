// sscanf is given the value of a variable instead of its address.
#include <stdio.h>

int main(void) {
    char item[16] = "";
    int quantity = 1;
#ifdef FIXED
    sscanf("pencils 12", "%15s %d", item, &quantity);
#else
    sscanf("pencils 12", "%15s %d", item, quantity); // fault: format
#endif
    printf("%d %s\n", quantity, item);
    return 0;
}
