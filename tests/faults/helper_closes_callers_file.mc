// A helper closes the stream that it was lent, and its caller goes on writing to it.
#include <stdio.h>

static void write_heading(FILE *out) {
    fputs("week,hours\n", out);
#ifndef FIXED
    fclose(out);
#endif
}

int main(void) {
    FILE *report = tmpfile();
    if (report == NULL)
        return 1;
    write_heading(report);
    fprintf(report, "%d,%d\n", 1, 38); // fault: use-after-free
#ifdef FIXED
    fclose(report);
#endif
    puts("report written");
    return 0;
}
