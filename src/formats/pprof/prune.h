/* The patterns with which a pprof profile asks for uninteresting frames to be left out. */
#ifndef NCFLAME_FORMATS_PPROF_PRUNE_H
#define NCFLAME_FORMATS_PPROF_PRUNE_H

#include "base/span.h"

/* NULL if a pattern is not valid. `keep` may be empty. */
struct pprof_prune *pprof_prune_open(struct span drop, struct span keep);

/* Whether stacks are to end above this function. Nothing is dropped if `prune` is NULL. */
bool pprof_prune_drops(struct pprof_prune *prune, struct span function);

void pprof_prune_close(struct pprof_prune *prune);

#endif
