/* What the recordings of a comparison cover: one run of a command, or a stretch of time. */
#ifndef NCFLAME_QUERY_COMPARE_SCOPE_H
#define NCFLAME_QUERY_COMPARE_SCOPE_H

#include "query/selection.h"

/*
 * Whether the inputs last as long as one command took, so that their durations are a result.
 * perf's recordings do, unless they show otherwise. The program may differ, but not its arguments.
 */
bool scope_is_one_command(const struct selection *selection);

/*
 * Marks, by the profile's stack, the work that interrupts brought in from outside the program.
 * NULL if there is none, or if it is part of what was measured: in a recording of the whole system,
 * and in one of waits. The caller frees the result.
 */
bool *scope_mark_interrupts(const struct selection *selection);

#endif
