/*
 * Splits a command line into options and operands, with getopt and the option table. getopt's
 * state is global, so only the scanner that was initialised last may be used.
 */
#ifndef NCFLAME_CLI_SCANNER_H
#define NCFLAME_CLI_SCANNER_H

#include <getopt.h>

#include "cli/options.h"

enum token_kind {
    TOKEN_END, /* of the arguments, or "--" */
    TOKEN_OPERAND,
    TOKEN_OPTION,
    TOKEN_MISSING_VALUE,
    TOKEN_UNWANTED_VALUE,
    TOKEN_UNKNOWN, /* or an ambiguous abbreviation */
};

struct token {
    enum token_kind kind;
    int index;        /* in argv; for TOKEN_END, of the first argument that is left */
    struct span word; /* the argument, up to any '=' */
    struct span name; /* the word without its dashes */

    /* NULL for an unknown option. A letter or a full name may be that of another command. */
    const struct option_entry *option;
    bool is_short;
    const char *value; /* or NULL */
};

struct scanner {
    int argc;
    char *const *argv;
    enum command command; /* abbreviations are matched against its options */
    struct buffer short_options;
    ARRAY(struct option) long_options;
};

void scanner_init(struct scanner *scanner, int argc, char *const *argv, enum command command);

/* Tokens come in the order of the arguments. Do not call it again after TOKEN_END. */
struct token scanner_next(struct scanner *scanner);

void scanner_free(struct scanner *scanner);

#endif
