/* Dates: gmtime, localtime and mktime, and then strftime with flags and widths. */
#include "cases.h"
#include <time.h>

static void show_date(const struct tm *date) {
    printf(" %d-%d-%d %d:%d:%d day %d %d dst %d %ld %s", date->tm_year, date->tm_mon, date->tm_mday,
           date->tm_hour, date->tm_min, date->tm_sec, date->tm_wday, date->tm_yday, date->tm_isdst,
           date->tm_gmtoff, date->tm_zone);
}

/* Fills in a date, and says whether it is one that `struct tm` can hold. */
static bool random_date(struct tm *date) {
    if (one_in(2)) {
        time_t moment = one_in(2) ? random_integer() : (long)(int)random_bits() * 2;
        printf("from %ld", moment);
        return one_in(2) ? gmtime_r(&moment, date) : localtime_r(&moment, date);
    }
    int *fields[] = {&date->tm_sec, &date->tm_min, &date->tm_hour, &date->tm_mday, &date->tm_mon};
    *date = (struct tm){.tm_year = between(-2100, 9000)};
    date->tm_isdst = -below(2);
    for (int i = 0; i < COUNT_OF(fields); i++) *fields[i] = one_in(4) ? between(-5000, 5000) : below(13);
    printf("mktime %ld", mktime(date));
    return true;
}

static void add_conversion(char *format, const struct tm *date) {
    add(format, "%%");
    if (one_in(8)) {
        add(format, ONE_OF("Ec", "Ex", "EX", "Ey", "EY", "Od", "Oe", "OH", "Om", "OV", "Oy", "z"));
        return;
    }
    char conversion = letter_of("aAbBcCdDeFgGhHIjklmMnpPrRsStTuUVwWxXyYZ%");
    /* C gives a century two digits, and glibc gives the first ten only one. */
    if (conversion == 'C' && date->tm_year + 1900 < 1000) conversion = 'y';
    add_letters(format, "_-0^#", below(3));
    /* glibc puts the zeros of a negative `%012s` before its sign. */
    if (conversion != 's' && one_in(3)) add(format, "%d", between(1, 14));
    add(format, "%c", conversion);
}

static void one_case(void) {
    struct tm date;
    if (!random_date(&date)) {
        printf(" errno %d", errno);
        return;
    }
    show_date(&date);
    /* In glibc the year overflows when 1900 is added. */
    if (date.tm_year > INT32_MAX - 1901) return;
    if (date.tm_year > -900 && date.tm_year < 8100) show_text(asctime(&date));
    if (one_in(8)) date.tm_gmtoff = between(-50000, 50000);

    char format[64] = "", text[300];
    for (int left = between(1, 3); left > 0; left--) {
        add_conversion(format, &date);
        add_letters(format, " :x", below(2));
    }
    size_t length = strftime(text, one_in(6) ? below(20) : sizeof text, format, &date);
    show_text(format);
    show(text, length ? length + 1 : 0);
}
