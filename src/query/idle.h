/* What is idle: the kernel's idle task, a script's idle time, and threads that only wait for work.
 */
#ifndef NCFLAME_QUERY_IDLE_H
#define NCFLAME_QUERY_IDLE_H

#include "query/selection.h"

/* Marks the selection's idle stacks and threads. Returns whether there are any. */
bool idle_find(struct selection *selection, const struct profile *profile);

/*
 * Marks the threads that wait for work in one place, and get none. `idle` has an item for each
 * thread. Returns whether any is marked.
 */
bool idle_mark_threads(bool *idle, const struct profile *profile);

#endif
