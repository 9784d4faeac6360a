/* The syntax of single lines of `perf script` text. */
#ifndef NCFLAME_FORMATS_PERF_TEXT_LINE_H
#define NCFLAME_FORMATS_PERF_TEXT_LINE_H

#include "base/span.h"

/* comm [pid/]tid [[cpu]] [mode] time: period event: payload. Any column may be missing. */
struct perf_header {
    struct span subject; /* all before the time: comm, id, cpu and mode */
    struct span comm;
    struct span id; /* "pid/tid" or "tid" */
    struct span event;
    struct span payload; /* with the blanks before it */
    int64_t time;        /* nanoseconds, or NO_TIME */
    uint64_t period;
    uint16_t cpu; /* or NO_CPU */
    bool has_period;
    bool side_band; /* a PERF_RECORD_* line, named by `event`, and not a sample */
};

/* address [symbol[+offset]] [(module)] */
struct perf_frame {
    struct span address;
    struct span symbol; /* without its offset */
    struct span module; /* without its offset and " (deleted)" */
    bool has_module;
    uint64_t function_start; /* of code without a symbol; or 0, as always in text */
};

/* False if the line holds no time stamp. */
bool perf_parse_header(struct span line, struct perf_header *header);

/* The same in two steps, for a caller who may know the subject: all but that, and then that. */
bool perf_split_header(struct span line, struct perf_header *header);
void perf_parse_subject(struct perf_header *header);

/* Reads any line as a header without a time stamp. Returns whether it has an id and an event. */
bool perf_parse_stampless_header(struct span line, struct perf_header *header);

/* The frame that a header's payload ends with, from its address on; empty if there is none. */
struct span perf_payload_frame(struct span payload);

bool perf_parse_frame(struct span line, struct perf_frame *frame);

/* Whether a line that does not start with a tab is a frame all the same. */
bool perf_is_untabbed_frame(struct span line);

/* Whether the line is one that +srcline or +srccode puts after a frame. */
bool perf_is_source_line(struct span line);

/* The file of such a line, and sets its number; empty if it names none. */
struct span perf_source_file(struct span line, uint64_t *number);

/* Whether the line holds the columns after a call graph, which take the blank line's place. */
bool perf_is_late_line(struct span line);

#endif
