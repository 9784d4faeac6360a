/* Whether the sides of a comparison got their names in the same way. */
#ifndef NCFLAME_QUERY_COMPARE_NAMING_H
#define NCFLAME_QUERY_COMPARE_NAMING_H

#include "query/analysis.h"

/*
 * Whether one side has inlined frames as `perf script` names them, which the other, named from its
 * programs, lacks. The same code may then seem gone and new. The functions must have been listed.
 */
bool naming_differs(const struct analysis *analysis);

#endif
