/* The input formats. A new one is one reader and one row in format.c. */
#ifndef NCFLAME_FORMATS_FORMAT_H
#define NCFLAME_FORMATS_FORMAT_H

#include "formats/context.h"
#include "model/remap.h"

enum confidence {
    CONFIDENCE_NONE,
    CONFIDENCE_LOW, /* taken only when no more of the input can help and no format is sure */
    CONFIDENCE_HIGH,
};

/* How a reader takes its input. */
enum reading {
    READS_LINES,  /* whole lines, through `feed` */
    READS_CHUNKS, /* bytes as they come, through `feed` */
    READS_FILE,   /* at any offset of the context's file, through `step` alone */
};

enum step_result {
    STEP_MORE,
    STEP_DONE,
    STEP_FAILED,
};

struct waits;

/* A reader's functions return false after setting the context's error. */
struct format {
    const char *name;

    enum reading reading;

    /* Judges the start of an input: whole lines for a text format, any bytes for a binary one. */
    enum confidence (*detect)(struct span head);

    /* Returns the reader's state. The context outlives it. */
    void *(*open)(struct reader_context *context);

    /* Takes lines, each ending in LF, or a chunk. They are gone when it returns. */
    bool (*feed)(void *reader, struct span bytes);

    /* For chunks: the share of its work that `feed` does, from which its steps go on. May be 0. */
    double feed_share;

    /* Called after the last line of the input or of a slice. May be NULL. */
    bool (*finish)(void *reader);

    /*
     * For a binary format: does a few milliseconds of the work that is left once the input is all
     * there, and sets the context's share. Keys are handled between the calls.
     */
    enum step_result (*step)(void *reader);

    /* Renumbers or forgets the ids that it holds. NULL if the format never streams for long. */
    void (*remap_ids)(void *reader, struct remap *remap);

    /*
     * For reading a file in slices: whether a reader that is told this format, and starts at
     * `line`, makes of the text what one would that had read all before. NULL if that is never so.
     */
    bool (*starts_sample)(struct span line);

    /* Whether it may yet take back what it has read, or must read all, so that no other can join
     * in. May be NULL. */
    bool (*undecided)(const void *reader);

    /* For a recording that goes on, in a format that ncflame's samplers write. Otherwise NULL. */
    bool (*catch_up)(void *reader, int64_t time); /* all records up to `time` have come */
    bool (*end_at)(void *reader, int64_t time);   /* finishes as if the input had ended then */
    const struct waits *(*waits)(const void *reader);

    void (*close)(void *reader);
};

static inline bool format_is_binary(const struct format *format)
{
    return format->reading != READS_LINES;
}

static inline bool format_finish(const struct format *format, void *reader)
{
    return !format->finish || format->finish(reader);
}

static inline bool format_is_undecided(const struct format *format, const void *reader)
{
    return format->undecided && format->undecided(reader);
}

extern const struct format cpuprofile_format;
extern const struct format speedscope_format;
extern const struct format jfr_text_format;
extern const struct format jstack_format;
extern const struct format sample_format;
extern const struct format bpftrace_format;
extern const struct format bcc_format;
extern const struct format dtrace_format;
extern const struct format perf_format;
extern const struct format jfr_format;
extern const struct format cprofile_format;
extern const struct format pprof_format;
extern const struct format pprof_raw_format;
extern const struct format callgrind_format;
extern const struct format folded_format;
extern const struct format diff_format;

/* These two are not in the table: their first bytes tell them. Only with HAVE_ELFUTILS. */
extern const struct format perf_file_format;
extern const struct format perf_stream_format;

/* The formats in the order that they are tried, then NULL. */
const struct format *format_at(size_t index);

/* Appends "perf, folded, ...". */
void format_list(struct buffer *out);

#endif
