/* The cycles of a call graph: sets of functions that can all reach each other. */
#ifndef NCFLAME_FORMATS_CALLGRIND_CYCLES_H
#define NCFLAME_FORMATS_CALLGRIND_CYCLES_H

#include "formats/callgrind/order.h"

/*
 * Returns, for each of `count` functions, its cycle's *head*: the member that is called most from
 * outside. One in no cycle is its own. `finished_last` is the order of any depth-first search.
 */
uint32_t *callgrind_find_heads(const struct callgrind_edge *calls, size_t call_count,
                               const uint32_t *finished_last, size_t count);

/*
 * With some calls dropped, more can pass through a member than its remaining callers paid for.
 * Raises the cost of a call within the cycle by that much, so that no caller outside gets it.
 */
void callgrind_keep_excess_within(struct callgrind_order *order, const uint32_t *heads,
                                  const cost_list *self, size_t count);

#endif
