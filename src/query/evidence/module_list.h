/* The modules in the selected stacks, and whose each counts as. */
#ifndef NCFLAME_QUERY_EVIDENCE_MODULE_LIST_H
#define NCFLAME_QUERY_EVIDENCE_MODULE_LIST_H

#include "query/analysis.h"
#include "query/evidence/stack_quality.h"

struct listed_module {
    struct span name;
    enum module_origin origin;
    double weight; /* of the samples that end in it, before any filter */
};

/* Sorted by origin, and then the heaviest first. */
struct module_list {
    struct listed_module *items;
    size_t count;
    size_t capacity;
};

struct module_list module_list_build(const struct analysis *analysis,
                                     const struct stack_quality *quality);

#endif
