/* Functions of one name in several modules. They merge, so each module's part is kept here. */
#ifndef NCFLAME_QUERY_HOMONYMS_H
#define NCFLAME_QUERY_HOMONYMS_H

#include "query/calltree.h"
#include "query/reshape.h"
#include "query/selection.h"

struct homonym {
    uint32_t name;
    uint32_t module;
    uint32_t frame;
    double weight; /* with its callees */
};

/* Sorted by name, and then the heaviest first. */
struct homonyms {
    struct homonym *items;
    size_t count;
    size_t capacity;
};

/*
 * Weighs the modules of each name that has several. Also gives each node of `tree` that merges
 * them its heaviest frame; `node_of` has the node of each stack's last frame.
 */
struct homonyms homonyms_find(const struct selection *selection, const struct shape *shape,
                              struct calltree *tree, const uint32_t *node_of);

/* The modules of a name other than its heaviest, as a view into `all`. */
struct homonyms homonyms_others(const struct homonyms *all, uint32_t name);

#endif
