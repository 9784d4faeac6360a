/* Deals the costs of one event out to the lines that they arose at. */
#ifndef NCFLAME_FORMATS_CALLGRIND_LINES_H
#define NCFLAME_FORMATS_CALLGRIND_LINES_H

#include "formats/callgrind/graph.h"

struct callgrind_share {
    uint32_t location;
    uint64_t cost;
};

struct callgrind_lines {
    ARRAY(struct line_quota) quotas; /* by account, heaviest first */
    struct line_account *accounts;   /* the functions', and then the calls' */
    size_t function_count;
    uint64_t least;                       /* no call is split into smaller shares */
    ARRAY(struct callgrind_share) shares; /* what was last dealt */
};

void callgrind_lines_init(struct callgrind_lines *lines, const struct callgrind_graph *graph,
                          const struct callgrind_event *event, uint64_t least);
void callgrind_lines_free(struct callgrind_lines *lines);

/* The location of the heaviest line that makes a call. */
uint32_t callgrind_lines_heaviest(const struct callgrind_lines *lines, uint32_t call);

/*
 * Splits part of the cost of a call, or with NO_ID of the function's own, into `shares`. Once all
 * of a function's own cost is dealt, each line has exactly what the file gave it.
 */
void callgrind_lines_deal(struct callgrind_lines *lines, uint32_t function, uint32_t call,
                          uint64_t cost);

#endif
