/* What an export says of its recording, as pprof comments. Both directions share one table. */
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
};

struct export_facts {
    struct export_form form;
    struct input input;
    struct id_map quantities; /* by an event's number; older exports state none */
};

/* These add comments to a list. */
void facts_describe(struct strings *comments, const struct export_facts *facts);
void facts_describe_event(struct strings *comments, uint32_t event, enum quantity quantity);
void facts_describe_module(struct strings *comments, const struct module *module);
void facts_describe_title(struct strings *comments, const struct process_title *title);
void facts_describe_warning(struct strings *comments, const struct warning *warning);

/*
 * Takes in a comment, if it is one of those. `facts->input` starts as a copy of the context's, and
 * the caller copies it back. Fails for a version that is not known.
 */
bool facts_read(struct export_facts *facts, struct reader_context *context, struct span comment);

#endif
