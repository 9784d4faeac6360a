/* What the timeline's two halves share: timeline.c acts, and timeline_draw.c paints. */
#ifndef NCFLAME_TUI_VIEWS_TIMELINE_H
#define NCFLAME_TUI_VIEWS_TIMELINE_H

#include "query/activity.h"
#include "tui/views/view.h"

/* Rows of the view, from the top: the chart, its axis, the lanes, a caption, the heat map. */
struct timeline {
    struct activity activity;
    bool built;
    uint64_t search_revision;
    struct region region;
    uint32_t function; /* the name that is marked while there is no search; or ROOT_NAME */
    struct search function_marks;

    int label_width;
    int chart_rows;

    /* The cursor. Level 0 is the chart; then come the lanes, and then the slots of the map. */
    size_t column;
    size_t level;
    struct interval anchor; /* where a selection began; empty if none has */
    struct interval chosen; /* the selection; empty if there is none */
    size_t next_burst;
    bool pressed; /* the mouse button is down */
};

static inline size_t timeline_first_slot(const struct timeline *timeline)
{
    return 1 + timeline->activity.lanes.count;
}

static inline size_t timeline_levels(const struct timeline *timeline)
{
    return timeline_first_slot(timeline) +
           (timeline->activity.period ? timeline->activity.rules.slots : 0);
}

/* The lane that the cursor is on, or NULL. */
static inline const struct lane *timeline_lane(const struct timeline *timeline)
{
    bool on_lane = timeline->level > 0 && timeline->level < timeline_first_slot(timeline);
    return on_lane ? &timeline->activity.lanes.items[timeline->level - 1] : NULL;
}

/* The row of the view that a level starts on. */
int timeline_row_of(const struct timeline *timeline, size_t level);

/* The selection, or else the time under the cursor. */
struct interval timeline_selection(const struct timeline *timeline);

/* Seconds, with as many decimals as tell times `step` apart. */
struct number timeline_seconds(int64_t time, int64_t step);

void timeline_draw(void *state, const struct scene *scene, struct canvas *canvas,
                   struct region region);

#endif
