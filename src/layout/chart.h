/*
 * A flame chart: one thread's stacks with time from left to right. A column shows the frames that
 * held for at least half of its samples' time, so laying it out costs the same at any zoom.
 */
#ifndef NCFLAME_LAYOUT_CHART_H
#define NCFLAME_LAYOUT_CHART_H

#include "query/time/tracks.h"

struct chart_column {
    uint32_t node; /* the innermost frame; NO_ID in a gap */
    size_t piece;  /* the longest that is under it */
    enum run_state state;
};

/* Neighbouring columns that share a frame. Rows count from 0 at the outermost. */
struct chart_box {
    uint32_t node; /* NO_ID if there is no box */
    size_t left;
    size_t right; /* excluded */
};

/* All zeros is the empty chart. */
struct chart {
    const struct tracks *tracks;
    const struct track *track;
    struct ruler ruler;
    struct chart_column *columns;
    uint32_t rows;
    double *interest; /* by row */
};

struct chart_rows {
    uint32_t *items;
    size_t count;
    size_t capacity;
};

void chart_build(struct chart *chart, const struct tracks *tracks, const struct track *track,
                 struct ruler ruler);
void chart_free(struct chart *chart);

/* The rows that a column fills. */
uint32_t chart_height(const struct chart *chart, size_t column);

struct chart_box chart_box_at(const struct chart *chart, size_t column, uint32_t row);

/* Its true time, also beyond the chart. `is_one` is false if brief other things lie within. */
struct interval chart_box_time(const struct chart *chart, struct chart_box box, bool *is_one);

/* The state of most of its columns. */
enum run_state chart_box_state(const struct chart *chart, struct chart_box box);

/* Chooses the `most` rows that tell most, in their order. `wanted` is among them if it exists. */
void chart_choose_rows(const struct chart *chart, size_t most, uint32_t wanted,
                       struct chart_rows *rows);

#endif
