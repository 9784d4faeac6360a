/* What each function costs over all its callers. */
#ifndef NCFLAME_QUERY_FUNCTIONS_H
#define NCFLAME_QUERY_FUNCTIONS_H

#include "query/calltree.h"

struct function {
    uint32_t name;
    uint32_t frame; /* of those with the name, one in the heaviest module */
    struct costs self;
    struct costs total; /* counts a sample once, however often the function recurs in it */
};

/* A function's self cost, or its total. */
enum measure {
    MEASURE_TOTAL,
    MEASURE_SELF,
    MEASURES,
};

static inline struct costs function_costs(const struct function *function, enum measure measure)
{
    return measure == MEASURE_SELF ? function->self : function->total;
}

struct functions {
    ARRAY(struct function) list; /* without the root */
    uint32_t *index_of_name;     /* plus one, so that zero is none */
    uint32_t name_count;
};

void functions_build(struct functions *functions, const struct calltree *tree,
                     const struct frames *frames);
void functions_free(struct functions *functions);

/* NULL if the tree holds no such function. */
static inline const struct function *functions_find(const struct functions *functions,
                                                    uint32_t name)
{
    uint32_t index = name < functions->name_count ? functions->index_of_name[name] : 0;
    return index ? &functions->list.items[index - 1] : NULL;
}

#endif
