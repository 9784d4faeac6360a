/* The findings about a recording, to which each check adds. */
#ifndef NCFLAME_QUERY_EVIDENCE_DIAGNOSTICS_H
#define NCFLAME_QUERY_EVIDENCE_DIAGNOSTICS_H

#include "base/arena.h"
#include "base/memory.h"
#include "query/evidence/module_list.h"

/* A share that cannot be told. */
#define NO_SHARE (-1.0)

struct diagnostic {
    const char *kind;    /* a fixed word for scripts */
    const char *brief;   /* for the top bar: "8% cut stacks" */
    const char *finding; /* a sentence with the share */
    const char *cause;   /* this and the remedy are NULL where the finding says all */
    const char *remedy;
    const char *packaged_path; /* of the file whose package the remedy has yet to name; or NULL */
    const char *then;          /* what is to follow the installing of that */
    double share;              /* or NO_SHARE */
    double harm;               /* by which they are ranked */
};

/* Of the chosen events' samples before any filter, since a filter fixes nothing. */
struct evidence {
    ARRAY(struct diagnostic) diagnostics; /* the worst first */
    ARRAY(const char *) notes;            /* on what is no fault, but may leave a question open */
    double unknown_share;                 /* of the weight, in frames without a symbol */
    double truncated_share;               /* or NO_SHARE */
    uint64_t skipped_lines;
    struct module_list modules;
    struct arena texts;
};

/* Formats a text that lasts as long as the evidence. */
const char *evidence_text(struct evidence *evidence, const char *format, ...) PRINTF_LIKE(2, 3);

/* Completes and adds a diagnostic whose brief and finding are to follow its share. */
void evidence_add_share(struct evidence *evidence, struct diagnostic diagnostic);

#endif
