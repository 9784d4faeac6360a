/* How the processes, symbols and events of perf are named in a profile. */
#ifndef NCFLAME_FORMATS_PERF_TEXT_NAMES_H
#define NCFLAME_FORMATS_PERF_TEXT_NAMES_H

#include "formats/context.h"
#include "formats/perf_text/line.h"

struct perf_namer {
    struct reader_context *context;
    bool addrs;         /* the option, at hand for every line */
    bool notes_modules; /* or its owner does */
    struct buffer scratch;
};

/*
 * Appends the frames of one line to `out`, innermost first: a JIT map may give several.
 * `java` says that the process is a JVM.
 */
void perf_name_frames(struct perf_namer *namer, const struct perf_frame *line, bool java,
                      struct frame_list *out);

/* The frame of a function that was inlined into code of `module`. */
uint32_t perf_name_inlined(struct perf_namer *namer, struct span symbol, struct span module);

/* The frame of a sample's process, or NO_ID if it gets none. */
uint32_t perf_name_process(struct perf_namer *namer, struct span comm, int64_t pid, int64_t tid);

/* An export's comment for an event whose name does not tell its unit: "EVENT = UNIT" follows. */
#define UNIT_COMMENT "# ncflame unit : "

/* Likewise starts "KEY = VALUE", a fact of the recording. */
#define FACT_COMMENT "# ncflame : "

/* What the periods of an event count: "cycles" for "cpu_core/cycles/u". */
struct span perf_event_unit(struct span event);

#endif
