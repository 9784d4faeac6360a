/* Reads what only ncflame's own exports have: paired sample types, states and kinds of frame. */
#ifndef NCFLAME_FORMATS_PPROF_EXPORTED_H
#define NCFLAME_FORMATS_PPROF_EXPORTED_H

#include "formats/pprof/facts.h"
#include "formats/pprof/labels.h"

struct exported_event {
    struct span name;
    struct span unit;
    uint32_t series; /* of its samples that have no state; or NO_ID */
};

/* Set the context and zero the rest. Functions that fail set the context's error. */
struct exported {
    struct reader_context *context;
    struct export_facts facts;
    int64_t run_queue; /* of the last sample, for the waker that may follow it */
    size_t type_count;
    uint16_t block_series;
    ARRAY(struct exported_event) events;
};

static inline bool is_exported(const struct exported *exported)
{
    return exported->facts.form.version != 0;
}

/* The texts must last. */
void exported_add_type(struct exported *exported, struct span type, struct span unit);

/* After the last type. */
bool exported_add_series(struct exported *exported, struct span preferred);

/* The kind that a function's system name states, or KIND_COUNT. */
enum frame_kind exported_kind(struct span name, struct span system_name);

/* The next three do what the options would have done to the recording itself. */
bool exported_hides_inlines(const struct exported *exported);
struct span exported_unknown_name(const struct exported *exported, struct span name,
                                  struct span module, struct buffer *scratch);

/* What becomes of the outermost frame of a sample; NO_ID if it is left out. */
uint32_t exported_root_frame(const struct exported *exported, uint32_t frame,
                             const struct pprof_labels *labels);

bool exported_add_sample(struct exported *exported, uint32_t stack, const uint64_t *values,
                         const struct pprof_labels *labels);

#endif
