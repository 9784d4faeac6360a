/* Short names for the files of scripts, so that profiles from different folders compare. */
#ifndef NCFLAME_FORMATS_SHORT_PATHS_H
#define NCFLAME_FORMATS_SHORT_PATHS_H

#include "formats/context.h"

/* All zeros is the empty set. */
struct short_paths {
    struct strings endings;  /* of the files: "a.js", "lib/a.js" and so on */
    ARRAY(uint32_t) sharers; /* by ending, how many files have it */
};

/* "express/lib/view.js" for a file of an installed package or of Python's library; or empty. */
struct span installed_path(struct span path);

/* An installed file is known by its package, __init__.py by its folder, and Node's in full. */
struct span short_path(struct span path);

/* Each path is added once. */
void short_paths_add(struct short_paths *paths, struct span path);

/* As little of the end of an added path as tells it from the others. */
struct span short_paths_find(const struct short_paths *paths, struct span path);

void short_paths_free(struct short_paths *paths);

#endif
