/* What a terminal shows while a benchmark runs: the runs so far, and the estimate. */
#ifndef NCFLAME_CLI_RUN_BENCH_PROGRESS_H
#define NCFLAME_CLI_RUN_BENCH_PROGRESS_H

#include "query/analysis.h"

struct bench_progress {
    bool is_shown; /* standard error is a terminal that can redraw it */
    bool is_ascii;
    ARRAY(struct buffer) findings; /* the lines under the first */
    size_t drawn;                  /* lines */
};

void bench_progress_init(struct bench_progress *progress, bool is_ascii);

/* Takes the runs so far, for the next drawing. */
void bench_progress_take(struct bench_progress *progress, const struct analysis *analysis);

/* `state` is the first line. */
void bench_progress_draw(struct bench_progress *progress, const char *state);

/* Takes it off the screen, and frees it. */
void bench_progress_end(struct bench_progress *progress);

#endif
