/* A stack that a text reader collects line by line, from the leaf up, until its weight arrives. */
#ifndef NCFLAME_FORMATS_TRACE_H
#define NCFLAME_FORMATS_TRACE_H

#include "formats/intake.h"

/* From the root up. The parts of a stack are put in this order, whatever order they came in. */
enum zone {
    ZONE_PROCESS,
    ZONE_USER,
    ZONE_KERNEL,
    ZONES,
};

struct trace_frame {
    size_t start; /* of the name in the trace's text; the module follows it */
    size_t name_length;
    size_t module_length;
    enum frame_kind kind;
    enum zone zone;
};

/* All zeros, with the intake set, is the empty trace. */
struct trace {
    struct intake *intake;
    ARRAY(struct trace_frame) frames;
    struct buffer text;
    struct buffer scratch;
};

/* Adds the caller of the frames so far. `module` may be empty. Fails past the depth limit. */
bool trace_push(struct trace *trace, struct span name, struct span module, enum frame_kind kind);

/* Adds the frame of a process or thread, as --no-comm, --pid and --tid have it. */
bool trace_push_process(struct trace *trace, struct span name, int64_t pid, int64_t tid);

/* Valid until the next push. */
struct span trace_name(const struct trace *trace, size_t index);

/* Declares the frames from `from` up to, but without, `to` to be the kernel's. */
void trace_mark_kernel(struct trace *trace, size_t from, size_t to);

/* Puts the frames on top of `stack` in the profile, and empties the trace. */
uint32_t trace_take(struct trace *trace, uint32_t stack);

void trace_clear(struct trace *trace);
void trace_free(struct trace *trace);

/* The syntax that such formats share. */

/* How many spaces a line starts with. */
size_t indent_of(struct span line);

/* Puts the words of `text` into the empty `out`, with one space between them. */
void append_squeezed(struct buffer *out, struct span text);

/* "0x" and hexadecimal digits. */
bool is_address(struct span word);

/* Without a final "+0x1c" or "+28". */
struct span without_offset(struct span symbol);

/* A process or thread id in decimal or, after "0x", in hexadecimal; otherwise NO_PID. */
int64_t id_from(struct span word);

/* Whether the line is a whole number alone and indented, as DTrace and BCC end a stack. */
bool is_weight_line(struct span line);

/* Parses digits. Fails if there are too many. */
bool weight_from(struct intake *intake, struct span digits, uint64_t *weight);

#endif
