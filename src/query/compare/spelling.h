/* The ways in which tools spell the name of one function differently. */
#ifndef NCFLAME_QUERY_COMPARE_SPELLING_H
#define NCFLAME_QUERY_COMPARE_SPELLING_H

#include "base/span.h"

enum spelling {
    SPELLING_ALIAS, /* "malloc", "malloc@GLIBC_2.2.5" and "__GI___libc_malloc" */
    SPELLING_CUT,   /* stackcollapse-perf.pl ends a name at its first parenthesis */
    SPELLING_BARE,  /* DWARF has no scope in the name of a function with internal linkage */
    SPELLINGS,
};

/* The part of `name` that this difference leaves alone. */
struct span spelling_key(enum spelling spelling, struct span name);

/* Whether `name` could be the result of this difference, rather than the name in full. */
bool spelling_is_reduced(enum spelling spelling, struct span name);

#endif
