/* The timeline's strip, axis, lanes and caption. */
#include <inttypes.h>
#include <math.h>

#include "base/system/wall_clock.h"
#include "base/text.h"
#include "tui/views/timeline.h"

#define PLAIN_COLOR ((struct rgb)RGB(0xffaf00))

/* The shares of a lane's cell from which it shows running, and preemption before that. */
#define SOME_RUNNING 0.02
#define MUCH_PREEMPTION 0.25

enum {
    EIGHTHS = 8,
    TICK_SPACING = 12,
    BRIEF_LABEL_WIDTH = 20,
};

static const uint32_t blocks[EIGHTHS + 1] = {' ', U'▁', U'▂', U'▃', U'▄', U'▅', U'▆', U'▇', U'█'};

static const uint32_t state_signs[RUN_STATES] = {[STATE_RUNNING] = U'▆',
                                                 [STATE_BLOCKED] = U'─',
                                                 [STATE_PREEMPTED] = U'▒',
                                                 [STATE_WAITING] = U'·'};

struct pen timeline_start_row(const struct timeline_painter *painter, int row, bool current,
                              const char *label)
{
    struct pen pen = pen_in(painter->canvas, painter->region, row);
    struct pen margin = pen_take(&pen, painter->timeline->label_width);
    current = current && !painter->scene->printing;
    pen_say(&margin, ROLE_KEY, current ? "▶" : " ");
    pen_take_end(&margin, 1);
    struct buffer cut = {0};
    text_append_cut(&cut, span_of(label), pen_room(&margin));
    pen_role(&margin, current ? ROLE_KEY : ROLE_DIM);
    pen_right(&margin, pen_room(&margin), buffer_string(&cut));
    buffer_free(&cut);
    return pen;
}

double timeline_peak(const struct bucket *buckets, size_t count)
{
    double peak = 0;
    for (size_t i = 0; i < count; i++)
        peak = fmax(peak, buckets[i].amount);
    return peak;
}

static bool is_selected(const struct timeline_painter *painter, struct ruler ruler, size_t column)
{
    return interval_overlap(painter->selection, ruler_column(ruler, column)) > 0;
}

/* A box under the cursor shows its own extent, and is not painted over the bars as well. */
static void draw_cell(const struct timeline_painter *painter, struct pen *pen, uint32_t code,
                      bool selected)
{
    enum color_depth depth = painter->canvas->depth;
    selected = selected && (painter->timeline->chosen.to || !timeline_in_chart(painter->timeline));
    if (selected && depth == COLORS_NONE)
        pen->style.attributes = STYLE_REVERSE;
    else if (selected && pen->style.paper == DEFAULT_COLOR)
        pen->style.paper = style_of_role(depth, ROLE_CURSOR).paper;
    pen_repeat(pen, code, 1);
}

static long eighths_of(double amount, double eighth)
{
    return amount > 0 ? MAX(lround(amount / eighth), 1) : 0;
}

/* Styles one cell of a bar, which begins `foot` eighths up, and returns its character. */
static uint32_t style_bar(const struct timeline_painter *painter, struct pen *pen,
                          struct bucket bucket, double eighth, long foot)
{
    const struct activity *activity = &painter->timeline->activity;
    enum color_depth depth = painter->canvas->depth;
    struct rgb color = PLAIN_COLOR;
    if (painter->scene->answer.analysis.selection.intervals)
        color = state_color(activity->running_only ? STATE_RUNNING : STATE_WAITING);
    long full = CLAMP(eighths_of(bucket.amount, eighth) - foot, 0, EIGHTHS);
    long marked = CLAMP(eighths_of(bucket.marked, eighth) - foot, 0, EIGHTHS);
    pen->style = style_in(depth, marked * 2 >= MAX(full, 1) ? TIMELINE_MARKED_COLOR : color);
    if (depth == COLORS_NONE)
        return activity->has_marks && full && !marked ? U'░' : blocks[full];
    if (full < EIGHTHS || marked == 0 || marked == EIGHTHS)
        return blocks[full];
    pen->style = (struct style){style_on(depth, TIMELINE_MARKED_COLOR).paper,
                                style_on(depth, color).paper, 0};
    return blocks[marked];
}

/* What lies outside the window is faint. */
static void draw_strip_row(const struct timeline_painter *painter, struct pen pen,
                           const struct bucket *buckets, double eighth, long foot)
{
    const struct timeline *timeline = painter->timeline;
    struct ruler whole = timeline->activity.ruler;
    for (size_t column = 0; column < whole.columns; column++) {
        uint32_t code = style_bar(painter, &pen, buckets[column], eighth, foot);
        bool in_window = interval_overlap(timeline->zoom, ruler_column(whole, column)) > 0;
        if (timeline->zoom.to && !in_window) {
            pen_role(&pen, ROLE_DIM);
            code = code != ' ' && painter->canvas->depth != COLORS_256 ? U'·' : code;
        }
        draw_cell(painter, &pen, code, is_selected(painter, whole, column));
    }
}

static void append_peak(struct buffer *out, const struct selection *selection,
                        const struct activity *activity, double peak)
{
    double rate = peak * 1e9 * (double)activity->ruler.columns /
                  (double)interval_length(activity->ruler.time);
    if (selection->block_event)
        buffer_add(out, format_amount(peak, UNIT_BYTES).text);
    else if (selection->intervals)
        buffer_printf(out, "%.*f %s", rate < 1e9 ? 2 : rate < 1e10, rate / 1e9,
                      activity->running_only ? "CPUs" : "waits");
    else if (selection->quantity == QUANTITY_CPU_TIME &&
             span_is(span_of(selection->unit), UNIT_NANOSECONDS))
        buffer_printf(out, "%.2g CPUs", rate / 1e9);
    else
        buffer_printf(out, "%s/s", format_bare_amount(round(rate), selection->unit).text);
}

/* To its left, where the bars are lower. */
static void mark_peak(const struct activity *activity, struct pen pen, double peak)
{
    static const int width = sizeof "peak";
    size_t column = 0;
    while (column + 1 < activity->ruler.columns && activity->all[column].amount < peak)
        column++;
    bool goes_left = (int)column >= width;
    pen_take(&pen, (int)column - (goes_left ? width : -1));
    pen_say(&pen, ROLE_STRONG, goes_left ? "peak→" : "←peak");
}

/* Under a zoom the axis is the window's, so the strip gets one of its own, with the window on it.
 */
static void draw_whole_axis(const struct timeline_painter *painter, int row)
{
    const struct timeline *timeline = painter->timeline;
    struct ruler whole = timeline->activity.ruler;
    struct pen line = timeline_start_row(painter, row, false, "zoomed to");
    size_t first = ruler_column_at(whole, timeline->zoom.from);
    size_t last = ruler_column_at(whole, timeline->zoom.to - 1);
    struct pen before = pen_take(&line, (int)first);
    pen_role(&line, ROLE_KEY);
    pen_repeat(&line, U'━', (int)(last - first + 1));
    struct pen after = pen_take(&line, (int)(whole.columns - last - 1));
    struct number start = format_amount((double)whole.time.from, UNIT_NANOSECONDS);
    struct number end = format_amount((double)whole.time.to, UNIT_NANOSECONDS);
    pen_role(&before, ROLE_DIM);
    pen_role(&after, ROLE_DIM);
    if (pen_room(&before) > text_width(span_of(start.text)) + 1)
        pen_printf(&before, "%s ", whole.time.from ? start.text : "0");
    pen_fill(&before, U'─');
    int width = text_width(span_of(end.text)) + 1;
    struct pen label = pen_take_end(&after, pen_room(&after) > width ? width : 0);
    pen_printf(&label, " %s", end.text);
    pen_fill(&after, U'─');
}

static void draw_strip(const struct timeline_painter *painter)
{
    const struct timeline *timeline = painter->timeline;
    const struct activity *activity = &timeline->activity;
    int rows = timeline->rows.axis - (activity->base != NULL);
    if (timeline->zoom.to && rows > 1) {
        draw_whole_axis(painter, timeline->rows.axis - 1);
        rows--;
    }
    double peak = timeline_peak(activity->all, activity->ruler.columns);
    struct buffer scale = {0};
    const struct selection *selection = &painter->scene->answer.analysis.selection;
    append_peak(&scale, selection, activity, peak);
    struct buffer name = {0};
    buffer_add(&name, selection->block_event ? "live" : "all");
    if (timeline->zoom.to)
        buffer_printf(
            &name, " %s",
            format_amount((double)interval_length(activity->ruler.time), UNIT_NANOSECONDS).text);
    for (int row = 0; row < rows; row++) {
        bool is_last = row == rows - 1;
        bool has_scale = row == 0 && !(is_last && timeline->zoom.to);
        const char *label = is_last ? buffer_string(&name) : "";
        struct pen pen = timeline_start_row(painter, row, is_last && timeline->part == PART_STRIP,
                                            has_scale ? buffer_string(&scale) : label);
        draw_strip_row(painter, pen, activity->all, peak / (rows * EIGHTHS),
                       (long)(rows - 1 - row) * EIGHTHS);
        if (row == 0 && selection->block_event)
            mark_peak(activity, pen, peak);
    }
    if (activity->base)
        draw_strip_row(painter, timeline_start_row(painter, rows, false, "all before"),
                       activity->base,
                       timeline_peak(activity->base, activity->ruler.columns) / (EIGHTHS - 1), 0);
    buffer_free(&scale);
    buffer_free(&name);
}

/* 1, 2 or 5 times a power of ten, and at least `least`. */
static int64_t round_step(double least)
{
    double power = pow(10, floor(log10(fmax(least, 1))));
    double step = least <= 2 * power ? 2 * power : 5 * power;
    return (int64_t)fmin(least <= step ? step : 10 * power, 1e18);
}

/* The same, but round on a clock, and far enough apart for its longer labels. */
static int64_t clock_step(const struct timeline *timeline, double column_length)
{
    static const int64_t seconds[] = {30, 60, 120, 300, 600, 1800, 3600};
    int64_t step = round_step(column_length * TICK_SPACING);
    size_t width = strlen(timeline_clock(timeline, 0, step).text) + 2;
    double least = column_length * (double)MAX(width, (size_t)TICK_SPACING);
    step = round_step(least);
    for (size_t i = 0; i < COUNT_OF(seconds) && step > 20 * SECOND_NS; i++) {
        if (least <= (double)(seconds[i] * SECOND_NS))
            return seconds[i] * SECOND_NS;
    }
    return step;
}

/* By the wall clock, where that is known. */
static struct pen draw_ticks(const struct timeline_painter *painter, struct ruler window)
{
    const struct timeline *timeline = painter->timeline;
    int64_t origin = timing_wall_origin(&timeline->tracks.analysis->selection);
    bool by_clock = origin != NO_TIME;
    struct pen axis =
        timeline_start_row(painter, timeline->rows.axis, false, by_clock ? "clock" : "seconds");
    double length = (double)interval_length(window.time);
    int64_t step = by_clock ? clock_step(timeline, length / (double)window.columns)
                            : round_step(length * TICK_SPACING / (double)window.columns);
    int64_t past_tick = ((by_clock ? origin : 0) + window.time.from) % step;
    for (int64_t tick = window.time.from + (step - past_tick) % step; tick < window.time.to;
         tick += step) {
        struct pen pen = axis;
        pen_take(&pen, (int)ruler_column_at(window, tick));
        struct number text =
            by_clock ? timeline_clock(timeline, tick, step) : timeline_seconds(tick, step);
        pen_role(&pen, ROLE_DIM);
        if (text_width(span_of(text.text)) < pen_room(&pen))
            pen_printf(&pen, "▏%s", text.text);
    }
    return axis;
}

static void draw_axis(const struct timeline_painter *painter)
{
    const struct timeline *timeline = painter->timeline;
    struct ruler window = timeline_window(timeline);
    struct pen axis = draw_ticks(painter, window);
    /* In the chart a box may be wide, so only the time that a zoom keeps in place is shown. */
    bool only_cursor = timeline_in_chart(timeline) && !timeline->chosen.to;
    for (size_t column = 0; column < window.columns && !painter->scene->printing; column++) {
        pen_role(&axis, ROLE_CURSOR);
        struct pen cell = pen_take(&axis, 1);
        if (only_cursor ? column == timeline_cursor_column(timeline)
                        : is_selected(painter, window, column))
            pen_repeat(&cell, U'▲', 1);
    }
}

/* Lanes */

/* A script's name says more than its interpreter's. */
static struct span short_name(const struct profile *profile, uint32_t thread)
{
    struct span title = thread_title(profile, thread);
    return title.length ? title : profile->threads.items[thread].comm;
}

/* Where room is short, an id is given only to tell threads of one name apart, and is never cut. */
static void append_thread(struct buffer *out, const struct timeline *timeline, uint32_t id)
{
    const struct profile *profile = timeline->tracks.analysis->profile;
    if (id == NO_ID) {
        buffer_add(out, "no thread");
        return;
    }
    const struct thread *thread = &profile->threads.items[id];
    size_t same_name = 0;
    for (size_t i = 0; i < timeline_lane_count(timeline); i++) {
        uint32_t other = timeline->tracks.list.items[timeline->top_track + i].thread;
        same_name +=
            other != NO_ID && span_equal(short_name(profile, other), short_name(profile, id));
    }
    struct buffer name = {0};
    struct buffer tid = {0};
    thread_label(&name, profile, id);
    if ((same_name > 1 || timeline->label_width > BRIEF_LABEL_WIDTH) && thread->tid != NO_PID)
        buffer_printf(&tid, " %" PRId64, thread->tid);
    int room = MAX(timeline->label_width - 2 - (int)tid.length, 1);
    bool fits = text_width(buffer_span(&name)) <= room;
    text_append_cut(out, fits ? buffer_span(&name) : short_name(profile, id), room);
    buffer_append(out, buffer_span(&tid));
    buffer_free(&name);
    buffer_free(&tid);
}

static enum run_state state_to_show(const struct tally *tally)
{
    const uint64_t *in = tally->in_state;
    double total = (double)tally_total(tally);
    if ((double)in[STATE_PREEMPTED] >= total * MUCH_PREEMPTION)
        return STATE_PREEMPTED;
    if ((double)in[STATE_RUNNING] >= total * SOME_RUNNING)
        return STATE_RUNNING;
    return in[STATE_WAITING] > in[STATE_BLOCKED] ? STATE_WAITING : STATE_BLOCKED;
}

/* Bars stay a little short of full, so that the lanes stay apart. */
static uint32_t style_state(struct pen *pen, const struct tally *tally, double column_weight)
{
    enum color_depth depth = pen->canvas->depth;
    enum run_state state = state_to_show(tally);
    bool marked = tally->marked && tally->marked >= tally->in_state[state] / 2;
    long height = eighths_of((double)tally->in_state[state], column_weight / (EIGHTHS - 1));
    pen->style = style_in(depth, marked ? TIMELINE_MARKED_COLOR : state_color(state));
    if (tally_total(tally) == 0)
        return ' ';
    if (marked && depth == COLORS_NONE)
        return '*';
    return state == STATE_RUNNING ? blocks[MIN(height, EIGHTHS - 1)] : state_signs[state];
}

static void draw_lane(const struct timeline_painter *painter, size_t lane, double peak)
{
    const struct timeline *timeline = painter->timeline;
    const struct analysis *analysis = &painter->scene->answer.analysis;
    struct ruler window = timeline_window(timeline);
    bool chosen = timeline->top_track + lane == timeline->track;
    int row = timeline->rows.lanes + (int)lane;
    struct buffer label = {0};
    append_thread(&label, timeline, timeline->tracks.list.items[timeline->top_track + lane].thread);
    struct pen pen = timeline_start_row(painter, row, chosen && timeline->part == PART_LANES,
                                        buffer_string(&label));
    buffer_free(&label);
    struct pen margin = pen_in(painter->canvas, painter->region, row);
    pen_role(&margin, ROLE_STRONG);
    if (chosen && timeline->part != PART_LANES && !timeline_shows_map(timeline))
        pen_restyle(&margin, timeline->label_width);

    double column_weight =
        (double)interval_length(window.time) / (double)window.columns / analysis->scale.of_sample;
    for (size_t column = 0; column < window.columns; column++) {
        const struct tally *tally = &timeline->lanes[lane * window.columns + column];
        struct bucket bucket = {(double)tally_total(tally), (double)tally->marked};
        uint32_t code = analysis->selection.intervals
                            ? style_state(&pen, tally, column_weight)
                            : style_bar(painter, &pen, bucket, peak / (EIGHTHS - 1), 0);
        draw_cell(painter, &pen, code, is_selected(painter, window, column));
    }
}

static void draw_lanes(const struct timeline_painter *painter)
{
    const struct timeline *timeline = painter->timeline;
    size_t count = timeline_lane_count(timeline);
    double peak = 0;
    for (size_t i = 0; i < count * timeline->activity.ruler.columns; i++)
        peak = fmax(peak, (double)tally_total(&timeline->lanes[i]));
    for (size_t lane = 0; lane < count; lane++)
        draw_lane(painter, lane, peak);
}

/* The caption */

static bool has_state(const struct tracks *tracks, enum run_state state)
{
    for (size_t i = 0; i < tracks->list.count; i++) {
        if (tracks->list.items[i].sum.in_state[state])
            return true;
    }
    return false;
}

/* Takes its room from the right of `pen`. */
static void draw_state_legend(const struct tracks *tracks, struct pen *pen)
{
    for (enum run_state state = STATE_WAITING; state >= STATE_RUNNING; state--) {
        int width = (int)strlen(run_state_name(state)) + 4;
        if (!has_state(tracks, state) || width > pen_room(pen))
            continue;
        struct pen entry = pen_take_end(pen, width);
        pen_take(&entry, 2);
        entry.style = style_in(entry.canvas->depth, state_color(state));
        pen_repeat(&entry, state_signs[state], 1);
        pen_role(&entry, ROLE_DIM);
        pen_printf(&entry, " %s", run_state_name(state));
    }
}

static void draw_caption(const struct timeline_painter *painter)
{
    const struct timeline *timeline = painter->timeline;
    const struct activity *activity = &timeline->activity;
    size_t below =
        timeline->tracks.list.count - timeline->top_track - timeline_lane_count(timeline);
    struct buffer text = {0};
    if (below || timeline->top_track)
        buffer_printf(&text, "%s %zu more", below ? "▼" : "▲", below ? below : timeline->top_track);
    struct pen pen =
        timeline_start_row(painter, timeline->rows.caption, false, buffer_string(&text));
    pen_take_end(&pen, 1);
    text.length = 0;
    if (timeline_shows_map(timeline)) {
        buffer_printf(&text, "within each %s: %s is busier, a stripe is periodic work",
                      activity->period == 1000000000
                          ? "second"
                          : format_amount((double)activity->period, UNIT_NANOSECONDS).text,
                      painter->canvas->depth == COLORS_NONE ? "denser" : "redder");
    } else {
        draw_state_legend(&timeline->tracks, &pen);
        if (timeline_track(timeline)->thread != NO_ID)
            thread_label(&text, painter->scene->profile, timeline_track(timeline)->thread);
        if (text.length && text_width(buffer_span(&text)) + 10 <= pen_room(&pen))
            buffer_splice(&text, 0, 0, SPAN("stacks of "));
    }
    pen_say(&pen, timeline_shows_map(timeline) ? ROLE_DIM : ROLE_STRONG, buffer_string(&text));
    buffer_free(&text);
}

void timeline_draw(void *state, const struct scene *scene, struct canvas *canvas,
                   struct region region)
{
    const struct timeline *timeline = state;
    if (timeline_is_empty(timeline)) {
        view_draw_notice(
            canvas, region,
            "This input has no time stamps, so there is no timeline. "
            "perf.data, perf script text and JFR recordings have them; folded stacks do not.");
        return;
    }
    struct timeline_painter painter = {timeline, scene, canvas, region, {0, 0}};
    if (!scene->printing)
        painter.selection = timeline_selection(timeline);
    draw_strip(&painter);
    draw_axis(&painter);
    draw_lanes(&painter);
    draw_caption(&painter);
    (timeline_shows_map(timeline) ? timeline_draw_map : timeline_draw_chart)(&painter);
    if (!timeline_shows_map(timeline) && !scene->unattended)
        timeline_draw_wakers(&painter);
}
