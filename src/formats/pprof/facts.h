/* What an export says of its recording, as pprof comments. */
#ifndef NCFLAME_FORMATS_PPROF_FACTS_H
#define NCFLAME_FORMATS_PPROF_FACTS_H

#include "base/id_map.h"
#include "formats/context.h"

/* Raise it only for a change that an older reader would misread. New facts are ignored. */
#define EXPORT_VERSION 1

/* How the samples are to be read. All zeros is a profile of another producer. */
struct export_form {
    uint64_t version;
    uint64_t decimals;      /* weights are multiplied by ten to this power */
    bool has_intervals;     /* "wall" and "off-cpu" hold samples with a state */
    bool inlines_on_demand; /* the recording shows inlined calls only under --inline */
    uint64_t first_time;
    uint64_t last_time; /* 0 if there are no times */
};

struct export_facts {
    struct export_form form;
    struct recording recording;
    unsigned old_flags;       /* see facts_finish() */
    struct id_map quantities; /* by an event's number; older exports state none */
};

/* These add comments to a list. */
void facts_describe(struct strings *comments, const struct export_facts *facts);
void facts_describe_event(struct strings *comments, uint32_t event, enum quantity quantity);
void facts_describe_module(struct strings *comments, const struct module *module);
void facts_describe_title(struct strings *comments, const struct process_title *title);
void facts_describe_warning(struct strings *comments, const struct warning *warning);

/* Takes in a comment, if it is one of those. Fails for a version that is not known. */
bool facts_read(struct export_facts *facts, struct reader_context *context, struct span comment);

/* After the last comment: gives the facts to the context's input, with those of older exports. */
void facts_finish(const struct export_facts *facts, struct reader_context *context);

#endif
