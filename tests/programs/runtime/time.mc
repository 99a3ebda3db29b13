/* Calendar conversions and strftime in UTC. Of the clocks, only that they can be read. */
#include "support.h"
#include <sys/time.h>
#include <time.h>

int main(void) {
    static const time_t moments[] = {0,          -1,         951782400,  1230508800,
                                     1262304000, 4107542400, -9000000000};
    char text[256];
    for (size_t i = 0; i < COUNT_OF(moments); i++) {
        struct tm *date = gmtime(&moments[i]);
        strftime(text, sizeof text,
                 "%a %A %b %B|%c|%C %D %e %F %g %G %I %j %p|%r %R %T %u %U %V %w %W %Ey %z %%",
                 date);
        printf("%s\n%s", text, asctime(date));
    }
    uint64_t hash = 0;
    for (int i = 0; i < 1500; i++) {
        time_t moment = (long)(next_random() % 40000000000) - 20000000000;
        struct tm date = *gmtime(&moment);
        hash = digest(hash, text, strftime(text, sizeof text, "%F %T %j %a %G-%V %U %W", &date));
        CHECK(mktime(&date) == moment);
    }
    printf("%016lx\n", hash);

    struct tm overflowing = {.tm_year = 100, .tm_mon = -11, .tm_mday = 60, .tm_sec = -1};
    time_t moment = mktime(&overflowing);
    printf("%ld %s%g\n", moment, ctime(&moment), difftime(5, moment));
    CHECK(strftime(text, 4, "%Y", &overflowing) == 0 && strftime(text, 5, "%Y", &overflowing) == 4);

    struct timespec precise;
    struct timeval coarse;
    CHECK(clock() != -1 && time(&moment) > 0 && moment > 0);
    CHECK(timespec_get(&precise, TIME_UTC) == TIME_UTC &&
          clock_gettime(CLOCK_MONOTONIC, &precise) == 0);
    CHECK(gettimeofday(&coarse, NULL) == 0 && coarse.tv_usec < 1000000);
}
