/* What is wrong with a recording, why, and how to fix it. */
#ifndef NCFLAME_QUERY_EVIDENCE_EVIDENCE_H
#define NCFLAME_QUERY_EVIDENCE_EVIDENCE_H

#include "query/evidence/stack_quality.h"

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
    struct arena texts;
};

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
                                        const struct analysis *analysis);

/* If there is any, appends `lead`, the worst finding, and how many more there are. */
void evidence_append_worst(struct buffer *out, const struct analysis *analysis, const char *lead);

#endif
