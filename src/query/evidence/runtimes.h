/* The runtimes that generate code, and the options with which perf can name and unwind it. */
#ifndef NCFLAME_QUERY_EVIDENCE_RUNTIMES_H
#define NCFLAME_QUERY_EVIDENCE_RUNTIMES_H

#include "model/profile.h"

#define PYTHON_COMMAND "'ncflame record -- PROGRAM'"

enum runtime {
    RUNTIME_NONE,
    RUNTIME_PYTHON,
    RUNTIME_JAVA,
    RUNTIME_NODE,
    RUNTIME_DOTNET,
    RUNTIME_COUNT,
};

/* The one that a module or process of this name belongs to. */
enum runtime runtime_named(struct span name);

/* What gives names to its generated code, and what gives that callers. */
const char *runtime_map_remedy(enum runtime runtime, const struct recording *recording);
const char *runtime_unwind_remedy(enum runtime runtime, const struct recording *recording);

#endif
