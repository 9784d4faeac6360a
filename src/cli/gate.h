/* --fail-above: whether a comparison fails a build, with the reasons on standard error. */
#ifndef NCFLAME_CLI_GATE_H
#define NCFLAME_CLI_GATE_H

#include "query/ranking.h"

/* Judges the ranked functions and, with `whole`, the total. */
bool gate_fails(const struct analysis *analysis, const struct ranking *ranking, double percent,
                bool whole);

#endif
