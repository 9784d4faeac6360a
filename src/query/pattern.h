/* PCRE2 patterns that accept any bytes as a subject and always come to an end. */
#ifndef NCFLAME_QUERY_PATTERN_H
#define NCFLAME_QUERY_PATTERN_H

#include "base/error.h"

enum pattern_use {
    PATTERN_FILTER, /* case matters */
    PATTERN_SEARCH, /* case matters only if it holds a capital; gives up sooner */
};

/* Starts the clock on all matching with it. NULL if it is wrong, with the cause and position. */
struct pattern *pattern_compile(const char *text, enum pattern_use use, struct error *error);

/* `subject` must lie in an arena. After pattern_gave_up() nothing matches. */
bool pattern_matches(struct pattern *pattern, struct span subject);

/* Starts the clock again. */
void pattern_restart(struct pattern *pattern);

/* Whether a limit was reached, so that the results are not to be used. */
bool pattern_gave_up(const struct pattern *pattern, struct error *error);

void pattern_free(struct pattern *pattern);

/* Whether smart case would ignore case for this pattern. */
bool pattern_is_lower_case(const char *text);

/* Append a pattern that matches `text` literally: anywhere, or as the whole subject. */
void pattern_quote(struct buffer *out, struct span text);
void pattern_exactly(struct buffer *out, struct span text);

#endif
