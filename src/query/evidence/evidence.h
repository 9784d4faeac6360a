/* What is wrong with a recording, why, and how to fix it. */
#ifndef NCFLAME_QUERY_EVIDENCE_EVIDENCE_H
#define NCFLAME_QUERY_EVIDENCE_EVIDENCE_H

#include "query/analysis.h"
#include "query/evidence/diagnostics.h"
#include "query/evidence/stack_quality.h"

void evidence_build(struct evidence *evidence, const struct analysis *analysis);
void evidence_free(struct evidence *evidence);

/*
 * Builds with `quality`, which the caller keeps so that it need not always be measured again. It
 * leaves out evidence_name_packages(), which is slow and needed only where remedies are shown.
 */
void evidence_build_with(struct evidence *evidence, const struct analysis *analysis,
                         struct stack_quality *quality);

void evidence_name_packages(struct evidence *evidence);

/* NULL if there is none. Idle time is no problem while it is hidden. */
const struct diagnostic *evidence_worst(const struct evidence *evidence,
                                        const struct selection *selection);

/* If there is any, appends `lead`, the worst finding, and how many more there are. */
void evidence_append_worst(struct buffer *out, const struct analysis *analysis, const char *lead);

#endif
