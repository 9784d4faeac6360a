/* Who ended each wait of the timeline's thread. */
#include "layout/shorten.h"
#include "query/time/wait_list.h"
#include "render/texture.h"
#include "tui/views/timeline.h"

enum {
    LEAST_WAIT_WIDTH = 8,
    LEAST_ROWS = 2, /* the thread, and a function */
};

static const struct sample *woken_wait_at(const struct timeline *timeline, size_t column)
{
    const struct chart *chart = &timeline->chart;
    if (!chart->columns || chart->columns[column].node == NO_ID)
        return NULL;
    const struct sample *sample = tracks_sample(&timeline->tracks, chart->columns[column].piece);
    return sample_waker(timeline->tracks.analysis->profile, sample) ? sample : NULL;
}

const struct sample *timeline_woken_wait(const struct timeline *timeline)
{
    if (timeline->part != PART_LANES && !timeline_in_chart(timeline))
        return NULL;
    return woken_wait_at(timeline, timeline_cursor_column(timeline));
}

/* The path of a waker without the kernel's part, which is the same for all; unless that is all. */
static void find_waker_path(struct frame_path *path, const struct analysis *analysis,
                            const struct waker *waker)
{
    size_t first = 0;
    wait_path(path, analysis, waker->stack);
    if (path->count && frames_at(&analysis->frames, ARRAY_LAST(*path))->kind == KIND_PROCESS)
        path->count--;
    while (first < path->count && frames_has(&analysis->frames, path->items[first], FRAME_KERNEL))
        first++;
    if (first == 0 || first == path->count)
        return;
    path->count -= first;
    memmove(path->items, path->items + first, path->count * sizeof *path->items);
}

static void draw_box(struct pen pen, struct span name, struct style style)
{
    struct buffer label = {0};
    shorten(&label, name, pen_room(&pen) - 1);
    pen.style = style;
    pen_repeat(&pen, U'▏', 1);
    pen_write(&pen, buffer_span(&label));
    pen_fill(&pen, ' ');
    buffer_free(&label);
}

/* Like the chart, downwards, from the user's innermost functions on. */
static void draw_waker(const struct timeline_painter *painter, const struct sample *wait,
                       struct region region)
{
    const struct analysis *analysis = &painter->scene->answer.analysis;
    const struct waker *waker = sample_waker(analysis->profile, wait);
    enum color_depth depth = painter->canvas->depth;
    struct frame_path path = {0};
    find_waker_path(&path, analysis, waker);
    draw_box(pen_in(painter->canvas, region, 0),
             strings_text(&analysis->profile->thread_names, waker->thread),
             style_of_role(depth, ROLE_STRONG));
    size_t place = wait_place(analysis, &path);
    size_t end = place == NOT_FOUND ? MIN(path.count, (size_t)region.height - 1) : place + 1;
    while (end < MIN(path.count, (size_t)region.height - 1) &&
           analysis_owner(analysis, path.items[end]) == OWNER_USER)
        end++;
    for (int row = 1; row < region.height && end > 0; row++) {
        uint32_t frame = path.items[--end];
        bool is_own = analysis_owner(analysis, frame) == OWNER_USER;
        struct style style =
            style_on(depth, is_own ? (struct rgb)RGB(0xafafff) : (struct rgb)RGB(0xd7d7ff));
        style.attributes |= is_own && depth == COLORS_256 ? STYLE_BOLD : 0;
        draw_box(pen_in(painter->canvas, region, row), frames_name(&analysis->frames, frame),
                 style);
    }
    ARRAY_FREE(path);
}

/* The columns of a wait with a waker. All zeros is the place before the first. */
struct woken {
    const struct sample *wait;
    size_t left;
    size_t right;
};

static bool next_woken(const struct timeline *timeline, struct woken *at)
{
    size_t columns = timeline->chart.ruler.columns;
    while ((at->left = at->right) < columns) {
        at->wait = woken_wait_at(timeline, at->left);
        while (at->right < columns && woken_wait_at(timeline, at->right) == at->wait)
            at->right++;
        if (at->wait && at->right - at->left >= LEAST_WAIT_WIDTH)
            return true;
    }
    return false;
}

bool timeline_shows_wakers(const struct timeline *timeline)
{
    return next_woken(timeline, &(struct woken){0});
}

void timeline_draw_wakers(const struct timeline_painter *painter)
{
    const struct timeline *timeline = painter->timeline;
    int top = timeline->rows.lower + (int)timeline->chart_rows.count;
    struct region region = {.y = painter->region.y + top, .height = painter->region.height - top};
    for (struct woken at = {0}; region.height >= LEAST_ROWS && next_woken(timeline, &at);) {
        timeline_start_row(painter, top, false, "woken by");
        region.x = painter->region.x + timeline->label_width + (int)at.left;
        region.width = (int)(at.right - at.left);
        draw_waker(painter, at.wait, region);
    }
}

static void go_back(struct timeline *timeline)
{
    timeline_choose_track(timeline, tracks_find(&timeline->tracks, timeline->left.thread));
    if (timeline->left.zoom.to)
        timeline_set_window(timeline, (double)timeline->left.zoom.from,
                            (double)interval_length(timeline->left.zoom));
    timeline->row = timeline->left.row;
    timeline->left.is_set = false;
    timeline_move_to(timeline, timeline->left.time);
}

/* To the innermost own function in the middle of what the window shows of a time. */
static void go_to_own_code(struct timeline *timeline, struct interval time)
{
    const struct analysis *analysis = timeline->tracks.analysis;
    struct interval window = timeline_window(timeline).time;
    timeline->row = UINT32_MAX;
    timeline_move_to(timeline, interval_middle((struct interval){MAX(time.from, window.from),
                                                                 MIN(time.to, window.to)}));
    uint32_t node = timeline_cursor_box(timeline).node;
    while (node != NO_ID && node != ROOT_STACK &&
           analysis_owner(analysis, analysis->tree.frames.items[node]) != OWNER_USER)
        node = calltree_at(&analysis->tree, node)->parent;
    if (node != NO_ID && node != ROOT_STACK)
        timeline->row = timeline->tracks.places[node].depth - 1;
}

void timeline_follow_waker(struct timeline *timeline, struct scene *scene)
{
    const struct tracks *tracks = &timeline->tracks;
    const struct profile *profile = scene->profile;
    const struct sample *wait = timeline_woken_wait(timeline);
    timeline_deselect(timeline);
    if (timeline->left.is_set && (!wait || timeline->time == timeline->left.landed)) {
        go_back(timeline);
        return;
    }
    if (!wait) {
        message_say(&scene->message, ROLE_PLAIN, "The cursor is on no wait whose waker is known");
        return;
    }
    const struct waker *waker = sample_waker(profile, wait);
    struct span name = strings_text(&profile->thread_names, waker->thread);
    size_t track = tracks_find(tracks, waker->thread);
    if (waker->thread >= tracks->thread_count ||
        tracks->list.items[track].thread != tracks->owners[waker->thread]) {
        message_say(&scene->message, ROLE_WARNING, "%.*s was not recorded, or is hidden",
                    SPAN_ARGS(name));
        return;
    }
    timeline->left = (struct timeline_place){
        true, timeline_track(timeline)->thread, timeline->time, timeline->row, timeline->zoom, 0};
    timeline_choose_track(timeline, track);
    go_to_own_code(timeline, timing_of(profile, wait));
    timeline->left.landed = timeline->time;
    message_say(&scene->message, ROLE_PLAIN, "What %.*s did during the wait; J goes back",
                SPAN_ARGS(name));
}
