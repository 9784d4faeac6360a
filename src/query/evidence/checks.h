/* The checks that add to the evidence, and what they share. */
#ifndef NCFLAME_QUERY_EVIDENCE_CHECKS_H
#define NCFLAME_QUERY_EVIDENCE_CHECKS_H

#include "query/evidence/evidence.h"

/* Missing symbols and missing callers. */
void evidence_check_stacks(struct evidence *evidence, const struct analysis *analysis,
                           const struct stack_quality *quality);

/* Samples that are lost, few, idle or of other events, and trouble with the files. */
void evidence_check_samples(struct evidence *evidence, const struct analysis *analysis,
                            const struct stack_quality *quality);

/* Formats a text that lasts as long as the evidence. */
const char *evidence_text(struct evidence *evidence, const char *format, ...) PRINTF_LIKE(2, 3);

/* Completes and adds a diagnostic whose brief and finding are to follow its share. */
void evidence_add_share(struct evidence *evidence, struct diagnostic diagnostic);

#endif
