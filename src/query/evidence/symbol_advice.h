/* Why the code of a module has no names, and what gives it some. */
#ifndef NCFLAME_QUERY_EVIDENCE_SYMBOL_ADVICE_H
#define NCFLAME_QUERY_EVIDENCE_SYMBOL_ADVICE_H

#include "base/span.h"
#include "query/analysis.h"

#define PYTHON_REMEDY \
    "py-spy record --format raw -o py.folded -- PROGRAM, or from Python 3.12 run it with -X perf"

struct symbol_advice {
    const char *cause;
    const char *remedy;
    const char *packaged_path; /* if a package's name would make a better remedy; or NULL */
};

/* `module` is a frame's, and may be empty. */
struct symbol_advice symbol_advice_for(const struct selection *selection, struct span module);

/* What gives source lines to a module that has none, or for NO_ID to the side's kind of input. */
const char *line_remedy(const struct analysis *analysis, enum side side, uint32_t module);

#endif
