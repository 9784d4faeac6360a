/* A benchmark's result: as Markdown, or as JSON. */
#ifndef NCFLAME_OUTPUT_TABLES_BENCH_H
#define NCFLAME_OUTPUT_TABLES_BENCH_H

#include "output/sink.h"
#include "query/ranking.h"

/* From runs without sampling as before, and the recorded runs beside them as after. */
struct sampling_cost {
    uint64_t rate;
    size_t runs;
    struct estimate wall;
    struct estimate cpu;
};

struct bench_result {
    const struct analysis *analysis;
    const struct ranking *ranking; /* by self weight */
    struct sampling_cost sampling;
    size_t limit; /* of the functions */
};

void bench_write_text(struct sink *sink, const struct bench_result *result);
void bench_write_json(struct sink *sink, const struct bench_result *result);

/* Its first line. */
void bench_append_headline(struct buffer *out, const struct analysis *analysis);

#endif
