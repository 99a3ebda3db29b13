// Months are numbered from 1 but the table from 0, so December is past its end.
#include <stdio.h>

static const int days_in_month[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

int main(void) {
    int day, month;
    if (sscanf("25/12", "%d/%d", &day, &month) != 2)
        return 1;
#ifdef FIXED
    int last = days_in_month[month - 1];
#else
    int last = days_in_month[month]; // fault: out-of-bounds
#endif
    printf("%d of %d days have begun\n", day, last);
    return 0;
}
