/* Dates as text, in the "C" locale. */
#include "../internal.h"
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { FIELD_SIZE = 64 };

static const char *weekday_name(unsigned day) {
    static const char names[][10] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                     "Thursday", "Friday", "Saturday"};
    return day < COUNT_OF(names) ? names[day] : "?";
}

static const char *month_name(unsigned month) {
    static const char names[][10] = {"January",   "February", "March",    "April",
                                     "May",       "June",     "July",     "August",
                                     "September", "October",  "November", "December"};
    return month < COUNT_OF(names) ? names[month] : "?";
}

static int days_in(long year) {
    return 365 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

/* ISO 8601: a week begins on Monday and belongs to the year that holds its Thursday. */
static long iso_week(const struct tm *date, long *year) {
    long thursday = date->tm_yday - (date->tm_wday + 6L) % 7 + 3;
    *year = date->tm_year + 1900L;
    if (thursday < 0) thursday += days_in(--*year);
    else if (thursday >= days_in(*year)) thursday -= days_in((*year)++);
    return thursday / 7 + 1;
}

/* The conversions that stand for several others. */
static const char *abbreviated_format(char conversion) {
    switch (conversion) {
    case 'c': return "%a %b %e %T %Y";
    case 'D':
    case 'x': return "%m/%d/%y";
    case 'F': return "%Y-%m-%d";
    case 'r': return "%I:%M:%S %p";
    case 'R': return "%H:%M";
    case 'T':
    case 'X': return "%H:%M:%S";
    default: return NULL;
    }
}

static int number(char *field, int digits, long value) {
    return sprintf(field, "%0*ld", digits, value);
}
static int text(char *field, int limit, const char *name) {
    return sprintf(field, "%.*s", limit, name);
}

/* Writes one conversion and returns its length. */
static int convert(char field[FIELD_SIZE], char conversion, const struct tm *date) {
    const char *format = abbreviated_format(conversion);
    if (format) return strftime(field, FIELD_SIZE, format, date);

    long year = date->tm_year + 1900L, iso_year, week = iso_week(date, &iso_year);
    long days_since_monday = (date->tm_wday + 6L) % 7;
    switch (conversion) {
    case 'a': return text(field, 3, weekday_name(date->tm_wday));
    case 'A': return text(field, 9, weekday_name(date->tm_wday));
    case 'b':
    case 'h': return text(field, 3, month_name(date->tm_mon));
    case 'B': return text(field, 9, month_name(date->tm_mon));
    case 'C': return number(field, 2, year / 100 - (year % 100 < 0));
    case 'd': return number(field, 2, date->tm_mday);
    case 'e': return sprintf(field, "%2d", date->tm_mday);
    case 'g': return number(field, 2, (iso_year % 100 + 100) % 100);
    case 'G': return number(field, 1, iso_year);
    case 'H': return number(field, 2, date->tm_hour);
    case 'I': return number(field, 2, (date->tm_hour + 11L) % 12 + 1);
    case 'j': return number(field, 3, date->tm_yday + 1L);
    case 'm': return number(field, 2, date->tm_mon + 1L);
    case 'M': return number(field, 2, date->tm_min);
    case 'n': return text(field, 1, "\n");
    case 'p': return text(field, 2, date->tm_hour < 12 ? "AM" : "PM");
    case 'S': return number(field, 2, date->tm_sec);
    case 't': return text(field, 1, "\t");
    case 'u': return number(field, 1, days_since_monday + 1);
    case 'U': return number(field, 2, (date->tm_yday + 7L - date->tm_wday) / 7);
    case 'V': return number(field, 2, week);
    case 'w': return number(field, 1, date->tm_wday);
    case 'W': return number(field, 2, (date->tm_yday + 7L - days_since_monday) / 7);
    case 'y': return number(field, 2, (year % 100 + 100) % 100);
    case 'Y': return number(field, 1, year);
    case 'z': return text(field, 5, "+0000");
    case 'Z': return text(field, 3, "GMT");
    case '%': return text(field, 1, "%");
    default: return sprintf(field, "%%%c", conversion);
    }
}

PUBLIC size_t strftime(char *buffer, size_t size, const char *format, const struct tm *date) {
    size_t used = 0;
    if (size == 0) return 0;
    for (; *format; format++) {
        char field[FIELD_SIZE];
        size_t length = 1;
        field[0] = *format;
        if (*format == '%' && format[1]) {
            /* E and O ask for a locale's alternative forms, and "C" has none. */
            if ((format[1] == 'E' || format[1] == 'O') && format[2]) format++;
            length = convert(field, *++format, date);
        }
        if (length >= size - used) return 0;
        memcpy(buffer + used, field, length);
        used += length;
    }
    buffer[used] = '\0';
    return used;
}

PUBLIC char *asctime(const struct tm *date) {
    static char line[FIELD_SIZE];
    return date && strftime(line, sizeof line, "%c\n", date) ? line : NULL;
}

PUBLIC char *ctime(const time_t *moment) { return asctime(localtime(moment)); }
