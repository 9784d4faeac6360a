/*
 * What the timeline's files share. Its rows, from the top: a strip of the whole time, then for a
 * window of it an axis and the threads' lanes, a caption, and the flame chart or the heat map.
 */
#ifndef NCFLAME_TUI_VIEWS_TIMELINE_H
#define NCFLAME_TUI_VIEWS_TIMELINE_H

#include "layout/chart.h"
#include "query/time/activity.h"
#include "tui/views/view.h"

#define TIMELINE_MARKED_COLOR ((struct rgb)RGB(0xd700d7))

/* A box of which one wait takes this much stands for that wait. */
#define WHOLE_WAIT 0.9

enum timeline_part {
    PART_STRIP,
    PART_LANES,
    PART_LOWER,
};

enum timeline_lower {
    LOWER_DEFAULT,
    LOWER_CHART,
    LOWER_MAP,
};

/* The first row of each part. */
struct timeline_rows {
    int axis;
    int lanes;
    int caption;
    int lower;
};

struct timeline_place {
    bool is_set;
    uint32_t thread;
    int64_t time;
    uint32_t row;
    struct interval zoom;
    int64_t landed; /* the time that the cursor went to */
};

struct timeline {
    /* Once for an analysis. */
    struct tracks tracks;

    /* Once for each search and size. */
    bool has_overview;
    uint64_t search_revision;
    struct region region;
    struct timeline_rows rows;
    int label_width;
    struct activity activity;
    struct search function_marks;

    /* Once for each window and thread. */
    struct tally *lanes; /* by lane that is shown, then by column; or NULL */
    struct interval lanes_window;
    size_t top_track;
    struct chart chart;
    struct chart_rows chart_rows; /* those that there is room for */

    /* What the user chose, which outlasts an analysis. */
    uint32_t function; /* the name that is marked while there is no search; or ROOT_NAME */
    enum timeline_lower lower;
    struct interval zoom; /* empty for the whole */
    bool has_thread;
    uint32_t thread;
    size_t track; /* of that thread, or else the first */

    /* The cursor, which is always in the window. */
    enum timeline_part part;
    int64_t time;
    uint32_t row;           /* of the chart; a shorter stack has the cursor on its last */
    size_t slot;            /* of the map */
    struct interval anchor; /* where a selection began; empty if none has */
    struct interval chosen; /* the selection; empty if there is none */
    size_t next_burst;
    struct timeline_place left; /* for a waker */
    bool pressed;               /* the mouse button is down */
    int pressed_x;
};

static inline bool timeline_is_empty(const struct timeline *timeline)
{
    return timeline->tracks.list.count == 0;
}

static inline struct ruler timeline_window(const struct timeline *timeline)
{
    struct ruler whole = timeline->activity.ruler;
    return (struct ruler){timeline->zoom.to ? timeline->zoom : whole.time, whole.columns};
}

static inline const struct track *timeline_track(const struct timeline *timeline)
{
    return &timeline->tracks.list.items[timeline->track];
}

static inline size_t timeline_lane_count(const struct timeline *timeline)
{
    return (size_t)(timeline->rows.caption - timeline->rows.lanes);
}

/* timeline.c */

bool timeline_shows_map(const struct timeline *timeline);

/* Brings the lanes and the chart up to date with the window, the thread and the cursor. */
void timeline_update(struct timeline *timeline);

/* Zooms to a wait, with the cursor on the function that it is known by, or else on the wait. */
void timeline_show_wait(struct timeline *timeline, const struct sample *wait);

/* timeline_cursor.c */

static inline bool timeline_in_chart(const struct timeline *timeline)
{
    return timeline->part == PART_LOWER && !timeline_shows_map(timeline);
}

size_t timeline_cursor_column(const struct timeline *timeline);

/* Its node is NO_ID unless the cursor is on a box of the chart. */
struct chart_box timeline_cursor_box(const struct timeline *timeline);

/* The selection, or else the time under the cursor. */
struct interval timeline_selection(const struct timeline *timeline);

void timeline_deselect(struct timeline *timeline);
void timeline_choose_track(struct timeline *timeline, size_t track);

/* Sets the window, as far as the whole allows. */
void timeline_set_window(struct timeline *timeline, double from, double length);

/* Pans if need be, and extends a selection that is being made. */
void timeline_move_to(struct timeline *timeline, int64_t time);

/* Puts the cursor on a row of the chart, and zooms in if `time` is too brief to be read. */
void timeline_reveal(struct timeline *timeline, struct interval time, uint32_t row);

/* Returns whether the action is a move, a pan or a zoom. */
bool timeline_move(struct timeline *timeline, enum action action);

/* Returns whether the mouse has chosen a time to narrow to. */
bool timeline_point(struct timeline *timeline, struct key key);

/* False if nothing is marked. */
bool timeline_step_to_marked(struct timeline *timeline, bool forward);

/* timeline_detail.c */

/* Seconds, with as many decimals as tell times `step` apart. */
struct number timeline_seconds(int64_t time, int64_t step);

/* The time of day, likewise; empty if it is not known. */
struct number timeline_clock(const struct timeline *timeline, int64_t time, int64_t step);

/* Whether Enter keeps the cursor's thread, and not a time. */
bool timeline_takes_thread(const struct timeline *timeline);

void timeline_describe(void *state, const struct scene *scene, struct view_status *out);

/* timeline_draw.c and timeline_draw_lower.c */

struct timeline_painter {
    const struct timeline *timeline;
    const struct scene *scene;
    struct canvas *canvas;
    struct region region;
    struct interval selection; /* empty when printing */
};

/* Draws the row's label, and returns a pen at its first column. */
struct pen timeline_start_row(const struct timeline_painter *painter, int row, bool current,
                              const char *label);

double timeline_peak(const struct bucket *buckets, size_t count);

void timeline_draw(void *state, const struct scene *scene, struct canvas *canvas,
                   struct region region);
void timeline_draw_chart(const struct timeline_painter *painter);
void timeline_draw_map(const struct timeline_painter *painter);

/* timeline_wakers.c */

/* The wait under the cursor, if its waker is known; or NULL. */
const struct sample *timeline_woken_wait(const struct timeline *timeline);

/* Whether a wait in the chart is wide enough to have its waker drawn. */
bool timeline_shows_wakers(const struct timeline *timeline);

/* In the rows that the chart leaves free. */
void timeline_draw_wakers(const struct timeline_painter *painter);

/* To the thread that ended the wait under the cursor; or from anywhere else, back. */
void timeline_follow_waker(struct timeline *timeline, struct scene *scene);

#endif
