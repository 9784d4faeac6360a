/* What the lines of functions cost. A call is charged to the line that makes it. */
#ifndef NCFLAME_QUERY_LINES_LINE_COSTS_H
#define NCFLAME_QUERY_LINES_LINE_COSTS_H

#include "query/analysis.h"

struct line_cost {
    uint32_t name; /* of its function */
    struct source_line line;
    uint32_t location; /* where there is no line, the address that it stands for; or NO_LOCATION */
    struct costs self;
    struct costs total;
    uint32_t module[SIDES]; /* among the profile's; or NO_ID */
    uint32_t callee;        /* the name that most of its calls go to; or NO_ID */
    double callee_size;
    uint32_t library; /* the same among the calls that the query hides, such as a library's */
    double library_size;
    struct variation variation[MEASURES]; /* between repeated runs, if there are any */
};

/* All zeros is the empty list. */
struct line_costs {
    struct line_cost *items;
    size_t count;
    size_t capacity;
};

/*
 * Lists the lines of one function, with their callees, and its addresses that have none; or for
 * NO_ID the lines of all functions. Fails only if it is cancelled.
 */
bool line_costs_build(struct line_costs *costs, const struct analysis *analysis, uint32_t name,
                      struct error *error);

/* The same for each address of one function, where self cost includes what is inlined there. */
bool line_costs_build_addresses(struct line_costs *costs, const struct analysis *analysis,
                                uint32_t name, struct error *error);

/* Of one function in two builds, whose lines may have moved. Some entries are left empty. */
void line_costs_build_paired(struct line_costs *costs, const struct analysis *analysis,
                             uint32_t name);

/* The largest first; in a comparison the largest change. */
void line_costs_rank(struct line_costs *costs, const struct analysis *analysis,
                     enum measure measure);

/* The line of a function's hottest location. Its first use in an analysis passes over all stacks.
 */
struct source_line line_of_function(const struct analysis *analysis, uint32_t name);

static inline struct costs line_cost_of(const struct line_cost *line, enum measure measure)
{
    return measure == MEASURE_SELF ? line->self : line->total;
}

#endif
