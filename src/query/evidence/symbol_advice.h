/* Why the code of a module has no names, callers or lines, and what gives it some. */
#ifndef NCFLAME_QUERY_EVIDENCE_SYMBOL_ADVICE_H
#define NCFLAME_QUERY_EVIDENCE_SYMBOL_ADVICE_H

#include "query/analysis.h"
#include "query/evidence/diagnostics.h"
#include "query/evidence/stack_quality.h"

struct symbol_advice {
    const char *cause;
    const char *remedy;
    const char *packaged_path; /* if a package's name would make a better remedy; or NULL */
    const char *then;          /* what is to follow the installing of that */
};

/* `module` is a frame's, and may be empty. The texts last as long as the evidence. */
struct symbol_advice symbol_advice_for(struct evidence *evidence, const struct analysis *analysis,
                                       const struct stack_quality *quality, struct span module);

/* The same for the module in which most stacks could not be unwound further. */
struct symbol_advice unwind_advice_for(struct evidence *evidence, const struct selection *selection,
                                       const struct stack_quality *quality);

/* What gives source lines to a module that has none, or for NO_ID to the side's kind of input. */
const char *line_remedy(const struct analysis *analysis, enum side side, uint32_t module);

#endif
