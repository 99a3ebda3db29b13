/* Options on the command line. As in glibc they may follow the operands, which move to the end of `argv`. */
#include "../internal.h"
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *optarg;
int optind = 1, opterr = 1, optopt = '?';

/* The place of the next letter in a word such as `-abc`, or 0 between words. */
static int next_letter;

struct call {
    int argc;
    char *const *argv;
    const char *letters;
    /* The letters began with `:`, so the caller reports errors. */
    int is_quiet;
};

static int complain(const struct call *call, int result, const char *format, const char *option) {
    if (opterr && !call->is_quiet) fprintf(stderr, format, call->argv[0], option);
    return result;
}

static int short_option(const struct call *call) {
    char *word = call->argv[optind];
    if (!next_letter) next_letter = 1;
    char letter[2] = { word[next_letter++] }, *rest = word + next_letter;
    const char *known = *letter == ':' ? NULL : strchr(call->letters, *letter);
    int takes_argument = known && known[1] == ':';
    if (!*rest || takes_argument) {
        optind++;
        next_letter = 0;
    }
    if (!known) {
        optopt = *letter;
        return complain(call, '?', "%s: invalid option -- '%s'\n", letter);
    }
    if (takes_argument && *rest) {
        optarg = rest;
    } else if (takes_argument && known[2] != ':') {
        if (optind >= call->argc) {
            optopt = *letter;
            return complain(call, call->is_quiet ? ':' : '?', "%s: option requires an argument -- '%s'\n", letter);
        }
        optarg = call->argv[optind++];
    }
    return *letter;
}

/* A name may be shortened, as long as all that start so mean the same. */
static int long_option(const struct call *call, const struct option *options, int *index) {
    char *word = call->argv[optind++], *name = word + 2;
    size_t length = strcspn(name, "=");
    const struct option *found = NULL;
    int is_ambiguous = 0;
    for (const struct option *option = options; option->name; option++) {
        if (strncmp(option->name, name, length)) continue;
        if (!option->name[length]) {
            found = option;
            is_ambiguous = 0;
            break;
        }
        if (!found) found = option;
        is_ambiguous |= option->has_arg != found->has_arg || option->flag != found->flag || option->val != found->val;
    }
    if (!found || is_ambiguous) {
        optopt = 0;
        return complain(call, '?', found ? "%s: option '%s' is ambiguous\n" : "%s: unrecognized option '%s'\n", word);
    }
    if (name[length]) {
        if (found->has_arg == no_argument) {
            optopt = found->val;
            return complain(call, '?', "%s: option '--%s' doesn't allow an argument\n", found->name);
        }
        optarg = name + length + 1;
    } else if (found->has_arg == required_argument) {
        if (optind >= call->argc) {
            optopt = found->val;
            return complain(call, call->is_quiet ? ':' : '?', "%s: option '--%s' requires an argument\n", found->name);
        }
        optarg = call->argv[optind++];
    }
    if (index) *index = found - options;
    if (!found->flag) return found->val;
    *found->flag = found->val;
    return 0;
}

/* The operands that have been passed over lie between these. */
static int first_operand, after_operands;

/* Moves the options that have been read since to before those operands. */
static void gather_operands(char **argv) {
    for (; after_operands < optind; first_operand++, after_operands++) {
        char *option = argv[after_operands];
        memmove(argv + first_operand + 1, argv + first_operand, (after_operands - first_operand) * sizeof *argv);
        argv[first_operand] = option;
    }
}

static int is_operand(const char *word) { return word[0] != '-' || !word[1]; }

static int next_option(int argc, char *const argv[], const char *letters, const struct option *options, int *index) {
    /* `+` stops at the first operand, and `-` returns each as the argument of the option 1. */
    char order = *letters == '+' || *letters == '-' ? *letters++ : getenv("POSIXLY_CORRECT") ? '+' : 0;
    struct call call = { argc, argv, letters, *letters == ':' };
    optarg = NULL;
    if (argc < 1) return -1;
    if (optind == 0) optind = 1, next_letter = 0;
    if (next_letter) return short_option(&call);

    /* The program may have set `optind` back, to start again. */
    if (first_operand == after_operands || after_operands > optind) first_operand = after_operands = optind;
    if (optind > argc) optind = argc;
    gather_operands((char **)argv);
    while (!order && optind < argc && is_operand(argv[optind])) after_operands = ++optind;
    int ends_options = optind < argc && !strcmp(argv[optind], "--");
    if (optind >= argc || ends_options) {
        optind += ends_options;
        gather_operands((char **)argv);
        optind = after_operands = first_operand < optind ? first_operand : optind;
        first_operand = optind;
        return -1;
    }
    if (is_operand(argv[optind])) {
        if (order == '+') return -1;
        optarg = argv[optind++];
        return 1;
    }
    return options && argv[optind][1] == '-' ? long_option(&call, options, index) : short_option(&call);
}

PUBLIC int getopt(int argc, char *const argv[], const char *letters) {
    return next_option(argc, argv, letters, NULL, NULL);
}

PUBLIC int getopt_long(int argc, char *const argv[], const char *letters, const struct option *options, int *index) {
    return next_option(argc, argv, letters, options, index);
}
