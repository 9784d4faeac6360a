/* Every kind of output, in one table. A new one is a function and a row in writer.c. */
#ifndef NCFLAME_OUTPUT_WRITER_H
#define NCFLAME_OUTPUT_WRITER_H

#include "output/svg.h"
#include "output/tables/bench.h"
#include "query/lines/line_costs.h"
#include "query/ranking.h"
#include "query/time/wait_list.h"

enum output {
    OUTPUT_SVG,
    OUTPUT_FOLDED,
    OUTPUT_PPROF,
    OUTPUT_PERF_TEXT,
    OUTPUT_TOP,
    OUTPUT_TOP_JSON,
    OUTPUT_LINES,
    OUTPUT_LINES_JSON,
    OUTPUT_WAITS,
    OUTPUT_WAITS_JSON,
    OUTPUT_INFO,
    OUTPUT_INFO_JSON,
    OUTPUT_BENCH,
    OUTPUT_BENCH_JSON,
    OUTPUTS,
};

/* What to write. Each output reads only the part that it needs. */
struct content {
    const struct analysis *analysis;
    const struct presentation *show;
    const struct svg_options *svg;

    /* A table's rows. */
    const struct ranking *ranking;
    const struct line_costs *lines;
    const struct wait_list *waits;
    const struct bench_result *bench;
    enum measure measure;
    size_t limit;

    /* An export has the analysis, and its query without what only pictures add to that. */
    const struct query *query;
    bool inlines_on_demand; /* see pprof_write() */

    /* Or it has no analysis, and is all of one input. */
    const struct profile *profile;
    uint32_t input;

    bool is_new_recording; /* so a file in its place becomes NAME.old */
};

/* The output that a file's name asks for, with or without .gz or .zst after it; or OUTPUTS. */
enum output output_for_path(const char *path);

static inline bool output_is_export(enum output output)
{
    return output == OUTPUT_PPROF || output == OUTPUT_PERF_TEXT;
}

/* Appends the usual endings that output_for_path() knows, separated by ", ". */
void output_append_endings(struct buffer *out);

/* Opens a sink for a picture of the screen, unless that would destroy an input or a recording. */
bool output_open_picture(struct sink *sink, const char *path, const struct profile *profile,
                         struct error *error);

/* A failure leaves the file as it was. A NULL `path` is standard output; `progress` may be NULL. */
bool output_write(enum output output, const char *path, const struct content *content,
                  struct progress *progress, struct error *error);

#endif
