/* Steps that reduce the sides of a comparison to the frames that both can know. */
#ifndef NCFLAME_QUERY_COMPARE_REDUCTION_H
#define NCFLAME_QUERY_COMPARE_REDUCTION_H

#include "query/compare/census.h"

/* No step drops a sample: the time of a hidden frame is its caller's. Each updates the census. */

/* Gives one name to the spellings of a function. Returns how many names it replaced. */
uint32_t reduction_join_spellings(struct census *census);

/*
 * Hides the names that only one side has, which are aliases, inlined calls and marks. Those stay
 * for whose time the other side has no room in their callers, as they are really new or gone.
 * With `all_inlined`, no inlined frame does.
 */
void reduction_hide_lone_names(struct census *census, bool all_inlined);

/* Hides the calls that only one side has: all that add to a name's lead, or else inlined ones. */
void reduction_hide_lone_calls(struct census *census, bool all);

/*
 * For two forms of the same samples: hides the names whose totals differ, either all, or those
 * that one side may have lost where it did not unwind a stack to its end.
 */
void reduction_hide_disputed(struct census *census, bool all);

#endif
