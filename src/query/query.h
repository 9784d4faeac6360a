/*
 * What to make of a profile: which samples to take and how to reshape their stacks. A query is a
 * plain value; its strings are borrowed, and NULL means that the option is not in use.
 */
#ifndef NCFLAME_QUERY_QUERY_H
#define NCFLAME_QUERY_QUERY_H

#include "model/profile.h"

enum step_kind {
    STEP_FOCUS,
    STEP_IGNORE,
    STEP_HIDE,
    STEP_SHOW_FROM,
    STEP_COLLAPSE_RECURSION,
    STEP_BY_MODULE,
    STEP_REVERSE,
    STEP_OWN_CODE,
    STEP_MERGE_LINES,
};

struct step {
    enum step_kind kind;
    const char *pattern;
};

#define MAX_STEPS 64
#define MAX_OWN_RULES 32

/* Says that the modules, source files and functions that match are the user's, or are not. */
struct own_rule {
    const char *pattern;
    bool is_own;
};

struct own_rules {
    struct own_rule items[MAX_OWN_RULES];
    size_t count;
};

/* Seconds from the first sample of an input, a percentage of its duration, or a time of day. */
struct time_point {
    double value;
    bool percent;
    bool by_clock; /* seconds since midnight */
};

enum time_kind {
    TIME_ALL,
    TIME_RANGE,
    TIME_REST, /* whatever the other side's range leaves */
};

struct time_range {
    enum time_kind kind;
    struct time_point from;
    struct time_point to; /* HUGE_VAL if it is open */
};

enum idle {
    IDLE_DEFAULT, /* shown, except by the browser */
    IDLE_SHOWN,
    IDLE_HIDDEN,
};

enum normalization {
    NORMALIZE_DEFAULT, /* by duration for time ranges, otherwise none */
    NORMALIZE_NONE,
    NORMALIZE_TOTAL,
    NORMALIZE_DURATION,
    NORMALIZE_OPS,
};

struct query {
    const char *events; /* names joined by commas */
    struct time_range time;
    const char *thread;
    const char *cpus;
    enum idle idle;

    struct step steps[MAX_STEPS];
    size_t step_count;
    struct own_rules own;
    bool merges_junk; /* for pictures: see shape_merge_junk() */

    uint32_t added_base; /* an input added later, counted from 1, that replaces the base; or 0 */
    struct time_range base_time;
    enum normalization normalization;
    double ops_before;
    double ops_after;
    bool swapped;     /* exchanges before and after */
    bool exact_names; /* a comparison keeps ids, hashes and compiler suffixes in names */
    bool strip_hex;
};

bool query_add_step(struct query *query, enum step_kind kind, const char *pattern,
                    struct error *error);

/* Removes the steps of this kind. Returns whether there were any. */
bool query_remove_steps(struct query *query, enum step_kind kind);

/* Removes the filter that applies last. False if there is none. */
bool query_drop_last_filter(struct query *query);

size_t query_count_steps(const struct query *query, enum step_kind kind);

/* Adds a last step that reverses, or removes one. False if there is no room. */
bool query_toggle_reverse(struct query *query);

/* Strings count as equal only if they are the same object. */
bool query_equal(const struct query *a, const struct query *b);

/* A base that was added later replaces the original one, and only in a query that names it. */
bool query_uses_input(const struct query *query, const struct profile *profile, uint32_t input);

/* The name of a step's option, without its dashes. */
const char *step_name(enum step_kind kind);

static inline bool time_range_is_by_clock(struct time_range range)
{
    return range.kind == TIME_RANGE && (range.from.by_clock || range.to.by_clock);
}

/* "1.5-3", "10%-50%", "20:12:33-20:12:34.5", "2-" or "-2". Seconds may end in "s" or "ms". */
bool time_range_parse(struct span text, struct time_range *range, struct error *error);
void time_range_append(struct buffer *out, struct time_range range);

/* Whether `cpu` is in a list such as "0,2-3". Sets `valid` to whether the list is one. */
bool cpu_list_has(struct span list, uint64_t cpu, bool *valid);

/* "none", "total", "duration" or "ops=A:B". */
bool normalization_parse(struct span text, struct query *query, struct error *error);
void normalization_append(struct buffer *out, enum normalization normalization,
                          const struct query *query);

#endif
