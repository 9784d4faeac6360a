/* What every reader is given: where its samples go, and how it reports on its input. */
#ifndef NCFLAME_FORMATS_CONTEXT_H
#define NCFLAME_FORMATS_CONTEXT_H

#include "base/system/budget.h"
#include "formats/event_types.h"
#include "formats/naming.h"
#include "model/builder.h"
#include "symbols/origin.h"

/* Which stacks get frames for inlined calls. */
enum inlining {
    INLINE_UNWOUND,
    INLINE_ALWAYS,
    INLINE_NEVER,
};

struct read_options {
    const struct format *format; /* NULL to find it from the content */
    struct naming naming;
    struct detail_kept keep;
    struct symbol_options symbols;
    enum inlining inlining;
    bool via_perf;
    bool strict; /* an unrecognised line is an error */
    bool weights_are_samples;
    double window; /* the seconds of samples to keep; 0 for all */
    struct budget budget;
    int jobs;          /* the most threads to read a file with; 0 for the number of cores */
    size_t slice_size; /* of their portions; 0 but in tests */
};

/* Whether ncflame reads perf.data itself, and not through `perf script`. */
static inline bool reads_perf_natively(const struct read_options *options)
{
#ifdef HAVE_ELFUTILS
    return !options->via_perf;
#else
    (void)options;
    return false;
#endif
}

struct frame_list {
    uint32_t *items;
    size_t count;
    size_t capacity;
};

struct reader_context {
    struct builder *builder;
    const struct read_options *options;
    uint32_t input;
    const char *path;     /* of a regular file that holds just the input; or NULL */
    int64_t modified;     /* in nanoseconds since 1970; 0 for a pipe */
    bool reads_a_slice;   /* in a worker */
    struct buffer *saved; /* gets what is to be saved of a recording that is being made; or NULL */
    struct file_copies *copies; /* of the programs in a recording that is being made; or NULL */

    uint64_t line;     /* the number of the line being read; 0 in a binary format */
    bool unterminated; /* that line is the last and had no line end, so it may be a fragment */
    bool cut;          /* the end of the input is missing; a reader may find this out too */
    struct error cut_reason; /* may be empty */
    const char *needs_perf;  /* what it holds that only perf can read; or NULL */
    /* For a reader with steps. */
    int file; /* holds the whole input from offset 0, under READS_FILE */
    uint64_t file_size;
    double share;       /* of its work that is done */
    struct error error; /* the cause alone: the file and line are added for the reader */
};

static inline struct input *reader_input(const struct reader_context *context)
{
    return &context->builder->profile.inputs.items[context->input];
}

static inline struct recording *reader_recording(const struct reader_context *context)
{
    return &reader_input(context)->recording;
}

/* Takes the next line, without its line end, off `rest`. False when there is none. */
static inline bool reader_next_line(struct reader_context *context, struct span *rest,
                                    struct span *line)
{
    if (rest->length == 0)
        return false;
    *line = span_take_line(rest);
    context->line++;
    return true;
}

/* "#" alone, or "#" and a space. "#mixer" may be a process. */
static inline bool is_comment(struct span line)
{
    return line.length && line.data[0] == '#' && (line.length == 1 || line.data[1] == ' ');
}

/* Counts the current line, or an earlier one, as not recognised. Fails under --strict. */
bool reader_skip(struct reader_context *context);
bool reader_skip_line(struct reader_context *context, uint64_t line);

/* Finds or adds the series of an event on the input's own side. */
bool reader_series(struct reader_context *context, struct event_type type, uint16_t *series);

static inline struct series *reader_series_at(const struct reader_context *context, uint16_t series)
{
    return &context->builder->profile.series.items[series];
}

static inline uint32_t reader_thread(struct reader_context *context, struct span comm, int64_t pid,
                                     int64_t tid)
{
    return builder_thread(context->builder, comm, pid, tid);
}

/* A copy that lasts as long as the profile. */
static inline const char *reader_keep(struct reader_context *context, struct span text)
{
    return builder_keep(context->builder, text);
}

/* Finds or adds a module of this input; see builder_module(). */
static inline uint32_t reader_module(struct reader_context *context, struct module module)
{
    module.input = context->input;
    return builder_module(context->builder, module);
}

static inline bool reader_keeps_lines(const struct reader_context *context)
{
    return context->builder->keep.lines;
}

/* The location of a line; NO_LOCATION if lines are not kept, or neither part is known. */
uint32_t reader_line(struct reader_context *context, struct span file, uint64_t line);

/* Fails in such a way that the input goes to `perf script`. Only before the first sample. */
static inline bool reader_leave_to_perf(struct reader_context *context, const char *reason)
{
    context->needs_perf = reason;
    return FAIL(&context->error, "it holds %s, which only perf can read; use --via-perf", reason);
}

/* Warns about the input. Its name is put in front. */
void reader_warn(struct reader_context *context, const char *format, ...) PRINTF_LIKE(2, 3);

/*
 * The frame of a function, under the name that the naming options give it. A `module` that is a
 * path is also noted among the input's modules.
 */
uint32_t reader_frame(struct reader_context *context, struct span name, struct span module,
                      enum frame_kind kind);

/* The stack in which `caller` calls `frame`. */
static inline uint32_t reader_child(struct reader_context *context, uint32_t caller, uint32_t frame)
{
    return stacks_child(&context->builder->profile.stacks, caller, frame);
}

static inline uint32_t reader_child_at(struct reader_context *context, uint32_t caller,
                                       uint32_t frame, uint32_t location)
{
    return stacks_child_at(&context->builder->profile.stacks, caller, frame, location);
}

/* Fails if a stack of `depth` frames is past the limit. */
bool reader_check_depth(struct reader_context *context, size_t depth);

/* A sample of `stack` that has no time, thread or CPU. */
static inline struct sample plain_sample(uint16_t series, uint32_t stack, uint64_t weight,
                                         uint32_t count)
{
    return (struct sample){NO_TIME, weight, count, stack, NO_ID, NO_CPU, series};
}

/* Adds a sample with a whole weight. Fails on overflow. */
static inline bool reader_add(struct reader_context *context, struct sample sample)
{
    return builder_add(context->builder, sample, 0, &context->error);
}

/* The stack made of `root` and then `frames`, which run from the leaf towards the root. */
uint32_t reader_stack_from_leaf(struct reader_context *context, uint32_t root,
                                const uint32_t *frames, size_t count);

/* The same with the frames' locations, of which there may be fewer. */
uint32_t reader_stack_at(struct reader_context *context, uint32_t root,
                         const struct frame_list *frames, const struct frame_list *locations);

#endif
