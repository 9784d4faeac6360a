/* The timeline's cursor and window, under keys and the mouse. */
#include <math.h>

#include "tui/views/timeline.h"

#define WHEEL_ZOOM 1.5

enum {
    PAGE_COLUMNS = 10,
    FINEST_COLUMN = 100, /* nanoseconds */
    READABLE_COLUMNS = 12,
};

/* The strip and the map span the whole time, and the rest spans the window. */
static struct ruler cursor_ruler(const struct timeline *timeline)
{
    bool in_window = timeline->part == PART_LANES || timeline_in_chart(timeline);
    return in_window ? timeline_window(timeline) : timeline->activity.ruler;
}

size_t timeline_cursor_column(const struct timeline *timeline)
{
    return ruler_column_at(cursor_ruler(timeline), timeline->time);
}

static struct chart_box box_near(const struct timeline *timeline, size_t column)
{
    uint32_t height = chart_height(&timeline->chart, column);
    return chart_box_at(&timeline->chart, column, MIN(timeline->row, height - 1));
}

struct chart_box timeline_cursor_box(const struct timeline *timeline)
{
    if (!timeline_in_chart(timeline))
        return (struct chart_box){.node = NO_ID};
    return box_near(timeline, timeline_cursor_column(timeline));
}

static struct interval time_under_cursor(const struct timeline *timeline)
{
    struct chart_box box = timeline_cursor_box(timeline);
    if (box.node != NO_ID)
        return chart_box_time(&timeline->chart, box, &(bool){false});
    if (timeline->part == PART_LOWER && timeline_shows_map(timeline))
        return activity_cell(&timeline->activity, timeline_cursor_column(timeline), timeline->slot);
    return ruler_column(cursor_ruler(timeline), timeline_cursor_column(timeline));
}

struct interval timeline_selection(const struct timeline *timeline)
{
    return timeline->chosen.to ? timeline->chosen : time_under_cursor(timeline);
}

void timeline_deselect(struct timeline *timeline)
{
    timeline->anchor = timeline->chosen = (struct interval){0, 0};
}

void timeline_choose_track(struct timeline *timeline, size_t track)
{
    timeline->track = MIN(track, timeline->tracks.list.count - 1);
    timeline->thread = timeline_track(timeline)->thread;
    timeline->has_thread = true;
}

/* The window */

void timeline_set_window(struct timeline *timeline, double from, double length)
{
    struct interval whole = timeline->tracks.whole;
    length = fmax(length, (double)timeline->activity.ruler.columns * FINEST_COLUMN);
    timeline->zoom = (struct interval){0, 0};
    if (length + 1 >= (double)interval_length(whole))
        return;
    int64_t start = (int64_t)CLAMP(from, 0, (double)whole.to);
    start = CLAMP(start, whole.from, whole.to - (int64_t)length);
    timeline->zoom = (struct interval){start, start + (int64_t)length};
}

static void centre_on(struct timeline *timeline, int64_t time, double length)
{
    timeline_set_window(timeline, (double)time - length / 2, length);
}

/* `pivot` keeps its place on the screen. */
static void zoom(struct timeline *timeline, double factor, int64_t pivot)
{
    struct ruler window = timeline_window(timeline);
    double length = (double)interval_length(window.time);
    factor = fmin(factor, fmax(length / (double)window.columns / FINEST_COLUMN, 1));
    timeline_set_window(timeline, (double)pivot - (double)(pivot - window.time.from) / factor,
                        length / factor);
    timeline->lower = timeline->zoom.to ? LOWER_CHART : timeline->lower;
}

static void pan(struct timeline *timeline, double columns)
{
    struct ruler window = timeline_window(timeline);
    double length = (double)interval_length(window.time);
    double shift = round(length * columns / (double)window.columns);
    timeline_set_window(timeline, (double)window.time.from + shift, length);
}

/* Moves */

void timeline_move_to(struct timeline *timeline, int64_t time)
{
    struct interval window = timeline_window(timeline).time;
    timeline->time = CLAMP(time, timeline->tracks.whole.from, timeline->tracks.whole.to - 1);
    if (!interval_has(window, timeline->time))
        centre_on(timeline, timeline->time, (double)interval_length(window));
    timeline_update(timeline);
    timeline->next_burst = 0;
    if (!timeline->anchor.to) {
        timeline_deselect(timeline);
        return;
    }
    struct interval here = time_under_cursor(timeline);
    timeline->chosen =
        (struct interval){MIN(here.from, timeline->anchor.from), MAX(here.to, timeline->anchor.to)};
}

static void move_to_column(struct timeline *timeline, ptrdiff_t column)
{
    struct ruler ruler = cursor_ruler(timeline);
    column = CLAMP(column, 0, (ptrdiff_t)ruler.columns - 1);
    timeline_move_to(timeline, interval_middle(ruler_column(ruler, (size_t)column)));
}

/* Beyond the window's edge, the window follows. */
static void move_by(struct timeline *timeline, ptrdiff_t columns)
{
    struct ruler ruler = cursor_ruler(timeline);
    ptrdiff_t column = (ptrdiff_t)timeline_cursor_column(timeline) + columns;
    if (column < 0 || column >= (ptrdiff_t)ruler.columns)
        timeline_move_to(timeline, column < 0 ? ruler.time.from - 1 : ruler.time.to);
    else
        move_to_column(timeline, column);
}

void timeline_reveal(struct timeline *timeline, struct interval time, uint32_t row)
{
    struct ruler window = timeline_window(timeline);
    double most = (double)interval_length(time) * (double)window.columns / READABLE_COLUMNS;
    if ((double)interval_length(window.time) > most)
        centre_on(timeline, interval_middle(time), most);
    timeline->lower = LOWER_CHART;
    timeline->part = PART_LOWER;
    timeline->row = row;
    timeline_move_to(timeline, interval_middle(time));
}

/* To the first sample beyond the window, however far that is. */
static void leave_window(struct timeline *timeline, bool forward)
{
    const struct track *track = timeline_track(timeline);
    struct interval window = timeline_window(timeline).time;
    int64_t edge = forward ? window.to : window.from - 1;
    size_t after = tracks_seek(&timeline->tracks, track->first, track->end, edge + 1);
    struct interval before = {0, 0};
    if (after > track->first)
        before = tracks_piece(&timeline->tracks, track, after - 1).time;
    if (interval_has(before, edge))
        timeline_move_to(timeline, edge);
    else if (forward && after < track->end)
        timeline_move_to(timeline, tracks_piece(&timeline->tracks, track, after).time.from);
    else if (!forward && before.to)
        timeline_move_to(timeline, before.to - 1);
}

static void step_to_box(struct timeline *timeline, ptrdiff_t direction)
{
    struct chart_box here = timeline_cursor_box(timeline);
    ptrdiff_t columns = (ptrdiff_t)timeline->chart.ruler.columns;
    for (ptrdiff_t column = (ptrdiff_t)timeline_cursor_column(timeline);
         column >= 0 && column < columns; column += direction) {
        struct chart_box box = box_near(timeline, (size_t)column);
        if (box.node == NO_ID || (box.node == here.node && box.left == here.left))
            continue;
        /* The middle of a shorter stack's box may lie under its callees. */
        size_t middle = (box.left + box.right - 1) / 2;
        bool on_row = timeline->tracks.places[box.node].depth > timeline->row;
        move_to_column(timeline, on_row ? (ptrdiff_t)middle : column);
        return;
    }
    if (timeline->zoom.to)
        leave_window(timeline, direction > 0);
}

/* In the map, the columns of one period are one cell, and are passed in one step. */
static void step_sideways(struct timeline *timeline, ptrdiff_t direction)
{
    if (timeline_in_chart(timeline)) {
        step_to_box(timeline, direction);
        return;
    }
    int64_t from = time_under_cursor(timeline).from;
    for (size_t i = 0;
         i < timeline->activity.ruler.columns && time_under_cursor(timeline).from == from; i++)
        move_by(timeline, direction);
}

static uint32_t cursor_row(const struct timeline *timeline)
{
    uint32_t node = timeline_cursor_box(timeline).node;
    return node == NO_ID ? 0 : timeline->tracks.places[node].depth - 1;
}

/* Puts the cursor on a box, and not in a gap, if the window has any. */
static void enter_lower(struct timeline *timeline, uint32_t row)
{
    timeline->part = PART_LOWER;
    timeline->slot = 0;
    timeline->row = row;
    for (ptrdiff_t direction = 1; direction >= -1; direction -= 2) {
        if (timeline_in_chart(timeline) && timeline_cursor_box(timeline).node == NO_ID)
            step_to_box(timeline, direction);
    }
}

static void step_down(struct timeline *timeline)
{
    if (timeline->part == PART_STRIP)
        timeline->part = PART_LANES;
    else if (timeline->part == PART_LANES && timeline->track + 1 < timeline->tracks.list.count)
        timeline_choose_track(timeline, timeline->track + 1);
    else if (timeline->part == PART_LANES)
        enter_lower(timeline, timeline->chart_rows.count ? timeline->chart_rows.items[0] : 0);
    else if (timeline_shows_map(timeline))
        timeline->slot = MIN(timeline->slot + 1, timeline->activity.rules.slots - 1);
    else
        timeline->row = cursor_row(timeline) + 1;
}

static void step_up(struct timeline *timeline)
{
    if (timeline_in_chart(timeline) && cursor_row(timeline) > 0)
        timeline->row = cursor_row(timeline) - 1;
    else if (timeline->part == PART_LOWER && timeline_shows_map(timeline) && timeline->slot > 0)
        timeline->slot--;
    else if (timeline->part == PART_LANES && timeline->track > 0)
        timeline_choose_track(timeline, timeline->track - 1);
    else
        timeline->part = timeline->part == PART_LOWER ? PART_LANES : PART_STRIP;
}

static void toggle_stacks(struct timeline *timeline)
{
    struct chart_rows best = {0};
    if (timeline_in_chart(timeline)) {
        timeline->part = PART_LANES;
        return;
    }
    timeline->lower = LOWER_CHART;
    chart_choose_rows(&timeline->chart, 1, NO_ID, &best);
    enter_lower(timeline, best.count ? best.items[0] : 0);
    ARRAY_FREE(best);
}

/* The cursor keeps its place on the screen. */
static void pan_with_cursor(struct timeline *timeline, double direction)
{
    struct ruler before = timeline_window(timeline);
    pan(timeline, direction * ceil((double)before.columns / 4));
    timeline->time += timeline_window(timeline).time.from - before.time.from;
}

bool timeline_move(struct timeline *timeline, enum action action)
{
    switch (action) {
    case ACTION_ZOOM_IN:
    case ACTION_ZOOM_OUT:
        zoom(timeline, action == ACTION_ZOOM_IN ? 2 : 0.5, timeline->time);
        return true;
    case ACTION_PAN_LEFT:
    case ACTION_PAN_RIGHT:
        pan_with_cursor(timeline, action == ACTION_PAN_RIGHT ? 1 : -1);
        break;
    case ACTION_LEFT:
    case ACTION_RIGHT:
        step_sideways(timeline, action == ACTION_RIGHT ? 1 : -1);
        return true;
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN:
        move_by(timeline, action == ACTION_PAGE_DOWN ? PAGE_COLUMNS : -PAGE_COLUMNS);
        return true;
    case ACTION_TOP:
    case ACTION_BOTTOM:
        timeline->time = action == ACTION_TOP ? 0 : INT64_MAX;
        break;
    case ACTION_UP:
        step_up(timeline);
        break;
    case ACTION_DOWN:
        step_down(timeline);
        break;
    case ACTION_STACKS:
        toggle_stacks(timeline);
        break;
    default:
        return false;
    }
    timeline_move_to(timeline, timeline->time);
    return true;
}

/* The mouse */

static void point_at_row(struct timeline *timeline, int y)
{
    const struct timeline_rows *rows = &timeline->rows;
    size_t below = (size_t)MAX(y - rows->lower, 0);
    timeline->part = y < rows->axis ? PART_STRIP : PART_LANES;
    if (y >= rows->lanes && y < rows->caption)
        timeline_choose_track(timeline, timeline->top_track + (size_t)(y - rows->lanes));
    if (y < rows->lower)
        return;
    timeline->part = PART_LOWER;
    if (timeline_shows_map(timeline))
        timeline->slot = MIN(below, timeline->activity.rules.slots - 1);
    else if (timeline->chart_rows.count)
        timeline->row = timeline->chart_rows.items[MIN(below, timeline->chart_rows.count - 1)];
}

/* Over the names it goes through the threads; elsewhere it zooms around the pointer. */
static void turn_wheel(struct timeline *timeline, int column, bool up)
{
    struct ruler window = timeline_window(timeline);
    if (column < 0)
        timeline_choose_track(timeline, up ? MAX(timeline->track, 1) - 1 : timeline->track + 1);
    else
        zoom(timeline, up ? WHEEL_ZOOM : 1 / WHEEL_ZOOM,
             interval_middle(ruler_column(window, MIN((size_t)column, window.columns - 1))));
}

/* A drag pans the chart, and selects anywhere else. */
static void drag(struct timeline *timeline, struct key key, int column)
{
    if (timeline_in_chart(timeline)) {
        pan(timeline, timeline->pressed_x - key.x);
        timeline->pressed_x = key.x;
        return;
    }
    bool on_map = timeline->part == PART_LOWER;
    if (!timeline->anchor.to && (key.x != timeline->pressed_x ||
                                 (on_map && key.y != timeline->rows.lower + (int)timeline->slot)))
        timeline->anchor = time_under_cursor(timeline);
    if (on_map)
        point_at_row(timeline, MAX(key.y, timeline->rows.lower));
    move_to_column(timeline, column);
}

bool timeline_point(struct timeline *timeline, struct key key)
{
    int column = key.x - timeline->label_width;
    if (key.code < INPUT_PRESS) {
        turn_wheel(timeline, column, key.code == INPUT_WHEEL_UP);
        return false;
    }
    if (key.code < INPUT_DRAG) {
        timeline_deselect(timeline);
        point_at_row(timeline, key.y);
        move_to_column(timeline, column < 0 ? (ptrdiff_t)timeline_cursor_column(timeline) : column);
        timeline->pressed = key.code == INPUT_PRESS;
        timeline->pressed_x = key.x;
        return key.code == INPUT_DOUBLE_PRESS;
    }
    if (!timeline->pressed)
        return false;
    drag(timeline, key, column);
    timeline->pressed = key.code == INPUT_DRAG;
    return key.code == INPUT_RELEASE && timeline->anchor.to && !timeline_in_chart(timeline);
}

/* Matches */

static bool step_to_marked_column(struct timeline *timeline, bool forward)
{
    size_t count = timeline->activity.ruler.columns;
    for (size_t i = 1; i <= count; i++) {
        size_t column = (timeline_cursor_column(timeline) + (forward ? i : count - i)) % count;
        if (timeline->activity.all[column].marked > 0) {
            move_to_column(timeline, (ptrdiff_t)column);
            return true;
        }
    }
    return false;
}

static void reveal_match(struct timeline *timeline, size_t piece)
{
    const struct tracks *tracks = &timeline->tracks;
    const struct calltree *tree = &tracks->analysis->tree;
    uint32_t node = tracks_piece(tracks, timeline_track(timeline), piece).node;
    while (node != ROOT_STACK &&
           !search_matches(tracks->marks.search, calltree_at(tree, node)->label))
        node = calltree_at(tree, node)->parent;
    timeline_reveal(timeline, tracks_stay(tracks, timeline_track(timeline), piece, node),
                    MAX(tracks->places[node].depth, 1) - 1);
}

/* On through this thread, then through the others, and round to this one again. */
bool timeline_step_to_marked(struct timeline *timeline, bool forward)
{
    const struct tracks *tracks = &timeline->tracks;
    if (timeline_shows_map(timeline) && timeline->part != PART_LANES)
        return step_to_marked_column(timeline, forward);
    uint32_t node = timeline_cursor_box(timeline).node;
    struct interval here = {timeline->time, timeline->time};
    if (node != NO_ID && marks_hold(timeline->activity.rules.marks, tracks->analysis, node))
        here = time_under_cursor(timeline);
    size_t count = tracks->list.count;
    for (size_t i = 0; i <= count; i++) {
        size_t index = (timeline->track + (forward ? i : count - i)) % count;
        size_t first = tracks->list.items[index].first;
        size_t end = tracks->list.items[index].end;
        if (i == 0 && forward)
            first = tracks_seek(tracks, first, end, here.to);
        else if (i == 0)
            end = tracks_seek(tracks, first, end, here.from);
        size_t piece = tracks_find_marked(tracks, first, end, !forward);
        if (piece != NOT_FOUND) {
            timeline_choose_track(timeline, index);
            reveal_match(timeline, piece);
            return true;
        }
    }
    return false;
}
