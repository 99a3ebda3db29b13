/* Formats of up to three conversions, on input that mostly suits them, from a string and from a stream. */
#include "cases.h"
#include "numerals.h"
#include <wchar.h>

enum { FIELDS = 3 };

union place {
    long double aligned;
    char *allocated;
    char bytes[2400];
};

/* Appends a conversion, and some input for it. Returns whether it allocates. */
static bool add_field(char *format, char *input) {
    char conversion = letter_of("diuoxfegascp[");
    bool is_text = strchr("sc[", conversion), is_float = strchr("fega", conversion);
    bool allocates = is_text && conversion != 'c' && one_in(3);
    /* glibc takes a number that a width has cut after its `e` or `0x` in ways that C does not allow. */
    if (!is_float && conversion != 'p' && one_in(3)) add(format, "%d", between(1, 9));
    add(format, allocates ? "m" : "");
    if (is_text) {
        add(format, !allocates && one_in(4) ? "l" : "");
        add_letters(input, "abcxyz-]^09 ", between(1, 40));
    } else if (is_float) {
        add(format, ONE_OF("", "l", "L"));
        add_float_text(input);
    } else if (conversion == 'p') {
        add(input, "%p", (void *)(one_in(3) ? 0 : random_integer()));
    } else {
        add(format, ONE_OF("", "", "h", "hh", "l", "ll", "j", "z", "t"));
        add_integer_text(input);
    }
    add(format, "%c", conversion);
    if (conversion == '[') add(format, ONE_OF("a-c]", "^ ]", "]a-z]", "^]0-9]", "a-z-]", "-xyz^]"));
    return allocates;
}

static void one_case(void) {
    char format[200] = "", input[600] = "";
    static union place places[FIELDS];
    bool allocates[FIELDS] = {false}, is_numbered = one_in(4);
    int fields = between(1, FIELDS), used = 0, consumed = -1;
    for (int i = 0; i < fields; i++) {
        bool is_suppressed = !is_numbered && one_in(6);
        int place = is_numbered ? fields - 1 - i : used;
        add(format, is_suppressed ? "%%*" : is_numbered ? "%%%d$" : "%%", place + 1);
        if (add_field(format, input) && !is_suppressed) allocates[place] = true;
        used += !is_suppressed;
        const char *separator = ONE_OF(" ", " ", ",", " ;", "%%");
        add(format, "%s", separator);
        if (one_in(12)) break;
        add(input, one_in(10) ? "\n\t" : separator);
        add(input, " ");
    }
    if (one_in(20)) strcpy(input, ONE_OF("", " ", "-", "?"));
    add(format, is_numbered ? "%%%d$n" : "%%n", FIELDS + 1);
    show_text(format);
    show_text(input);

    memset(places, 0, sizeof places);
    void *to[FIELDS + 1] = {&places[0], &places[1], &places[2]};
    to[is_numbered ? FIELDS : used] = &consumed;
    if (one_in(8)) {
        FILE *file = tmpfile();
        fputs(input, file);
        rewind(file);
        printf(" fscanf %d", fscanf(file, format, to[0], to[1], to[2], to[3]));
        printf(" at %ld", ftell(file));
        fclose(file);
    } else {
        printf(" sscanf %d", sscanf(input, format, to[0], to[1], to[2], to[3]));
    }
    printf(" consumed %d", consumed);
    for (int i = 0; i < FIELDS; i++) {
        size_t size = sizeof places[i].bytes;
        while (size && places[i].bytes[size - 1] == 0) size--;
        if (allocates[i] && size) show_text(places[i].allocated);
        else show(places[i].bytes, size);
        if (allocates[i]) free(places[i].allocated);
    }
}
