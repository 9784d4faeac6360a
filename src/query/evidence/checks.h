/* The checks that add to the evidence. */
#ifndef NCFLAME_QUERY_EVIDENCE_CHECKS_H
#define NCFLAME_QUERY_EVIDENCE_CHECKS_H

#include "query/analysis.h"
#include "query/evidence/diagnostics.h"
#include "query/evidence/stack_quality.h"

/* Missing symbols and missing callers. */
void evidence_check_stacks(struct evidence *evidence, const struct analysis *analysis,
                           const struct stack_quality *quality);

/* Samples that are lost, few, idle or of other events, and trouble with the files. */
void evidence_check_samples(struct evidence *evidence, const struct analysis *analysis,
                            const struct stack_quality *quality);

/* The sampling error of a heap profile, and the memory that it does not see. */
void evidence_check_heap(struct evidence *evidence, const struct analysis *analysis);

#endif
