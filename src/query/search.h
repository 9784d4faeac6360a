/* Where a pattern matches in an analysis, and what the matches cost. */
#ifndef NCFLAME_QUERY_SEARCH_H
#define NCFLAME_QUERY_SEARCH_H

#include "query/graphs/graph.h"

/* All zeros is the search that matches nothing. */
struct search {
    bool active;
    bool *name_matches;
    uint32_t name_count;
    uint8_t *reach; /* by node of the call tree: on which sides of it there are matches */
    size_t function_count;
    struct costs total; /* of the samples with a match, each counted once */
    struct costs self;
};

/* Smart-case. Each distinct name is tried once. After a failure the search matches nothing. */
bool search_run(struct search *search, const struct analysis *analysis, const char *pattern,
                struct error *error);

/* The search for one function. */
void search_function(struct search *search, const struct analysis *analysis, uint32_t name);

/* The search for the functions whose self cost notably grew, or shrank. */
void search_changes(struct search *search, const struct analysis *analysis, bool grew);

void search_free(struct search *search);

static inline bool search_matches(const struct search *search, uint32_t name)
{
    return name < search->name_count && search->name_matches[name];
}

/* Whether the stack that ends at this node of the call tree holds a match. */
bool search_in_stack(const struct search *search, uint32_t tree_node);

/* Whether `node` or anything beyond it matches. */
bool search_reaches(const struct search *search, const struct graph *graph, uint32_t node);

/* The cost of the matches at and beyond `node`, nested ones counted once; or their self cost. */
struct costs search_costs(const struct search *search, const struct graph *graph, uint32_t node,
                          bool self);

/* The next or previous match after `from` in a depth-first walk that wraps around; or NO_ID. */
uint32_t search_step(const struct search *search, struct graph *graph, uint32_t from, bool forward);

#endif
