// Random command lines go through getopt and getopt_long. The output is glibc's.
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static char *const words[] = {
    "one", "two", "-", "--", "-a", "-ab", "-bc", "-c", "-cx", "-d", "-dy", "-z", "-az", "-:",
    "--all", "--al", "--alpha=1", "--all=1", "--alpha", "--f", "--opt", "--opt=", "--none",
};
static const char *const letters[] = { "abc:d::", ":abc:d::", "+abc:d::", "-abc:d::" };
static int flag;
static const struct option options[] = {
    { "alpha", required_argument, NULL, 'A' }, { "all", no_argument, NULL, 'L' },
    { "flag", no_argument, &flag, 7 }, { "optional", optional_argument, NULL, 'O' }, { 0 },
};

int main(void) {
    unsigned hash = 0;
    opterr = 0;
    for (int round = 0; round < 4000; round++) {
        char *argv[9] = { "program" }, line[400], *end = line;
        int argc = 1 + rand() % 8, found, index = -1;
        for (int i = 1; i < argc; i++) argv[i] = words[rand() % (sizeof words / sizeof *words)];
        const char *known = letters[round / 2 % 4];
        optind = flag = 0;
        while ((found = round % 2 ? getopt_long(argc, argv, known, options, &index) : getopt(argc, argv, known)) != -1) {
            end += sprintf(end, "%d/%d/%s/%d ", found, optind, optarg ? optarg : "", found == '?' || found == ':' ? optopt : index);
        }
        end += sprintf(end, "%d %d:", flag, optind);
        for (int i = 1; i < argc; i++) end += sprintf(end, " %s", argv[i]);
        for (char *at = line; at < end; at++) hash = hash * 31 + *at;
        if (round < 16) puts(line);
    }
    printf("%08x\n", hash);
}
