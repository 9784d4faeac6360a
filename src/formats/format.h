/* The input formats. A new one is one reader and one row in format.c. */
#ifndef NCFLAME_FORMATS_FORMAT_H
#define NCFLAME_FORMATS_FORMAT_H

#include "formats/context.h"
#include "model/retention.h"

enum confidence {
    CONFIDENCE_NONE,
    CONFIDENCE_LOW, /* taken only when no more of the input can help and no format is sure */
    CONFIDENCE_HIGH,
};

/* A reader's functions return false after setting the context's error. */
struct format {
    const char *name;

    /* A binary reader is fed once, with the whole input. */
    bool binary;

    /* Judges the start of an input: whole lines for a text format, any bytes for a binary one. */
    enum confidence (*detect)(struct span head);

    /* Returns the reader's state. The context outlives it. */
    void *(*open)(struct reader_context *context);

    /* Reads whole lines, each ending in LF. They are gone when it returns. */
    bool (*feed)(void *reader, struct span lines);

    /* Called after the last line of the input or of a slice, unless something failed. May be NULL.
     */
    bool (*finish)(void *reader);

    /* Carries over or forgets the ids that it holds. NULL if the format never streams for long. */
    void (*remap_ids)(void *reader, struct remap *remap);

    /*
     * For reading a file in slices: whether a reader that is told this format, and starts at
     * `line`, makes of the text what one would that had read all before. NULL if that is never so.
     */
    bool (*starts_sample)(struct span line);

    /* Whether it may yet take back what it has read, so that no other can join in. May be NULL. */
    bool (*undecided)(const void *reader);

    void (*close)(void *reader);
};

extern const struct format jfr_text_format;
extern const struct format jstack_format;
extern const struct format sample_format;
extern const struct format bpftrace_format;
extern const struct format bcc_format;
extern const struct format dtrace_format;
extern const struct format perf_format;
extern const struct format jfr_format;
extern const struct format pprof_format;
extern const struct format pprof_raw_format;
extern const struct format callgrind_format;
extern const struct format folded_format;
extern const struct format diff_format;

/* The formats in the order that they are tried, then NULL. */
const struct format *format_at(size_t index);

/* Appends "perf, folded, ...". */
void format_list(struct buffer *out);

/* The format of an input that starts with `head`, if one is at least as likely as `least`. */
const struct format *format_detect(struct span head, enum confidence least);

/* Whether `head` is a kind of file that people mistake for a profile; `error` then advises. */
bool format_is_mistake(struct span head, struct error *error);

/* Whether an input without any LF is text whose lines end in CR, and not one long line. */
bool format_has_cr_lines(struct span input);

/* Says why no format fits `head`, and what to do. */
void format_explain_unknown(struct span head, struct error *error);

#endif
