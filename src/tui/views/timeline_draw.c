#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "tui/views/timeline.h"

#define PLAIN_COLOR ((struct rgb)RGB(0xffaf00))
#define MARKED_COLOR ((struct rgb)RGB(0xd700d7))

enum {
    EIGHTHS = 8,
    TICK_SPACING = 12,
    BRIEF_LABEL_WIDTH = 20,
};

struct painter {
    const struct timeline *timeline;
    const struct activity *activity;
    const struct scene *scene;
    struct canvas *canvas;
    struct region region;
    struct interval selection;
};

int timeline_row_of(const struct timeline *timeline, size_t level)
{
    if (level == 0)
        return 0;
    return timeline->chart_rows + (int)level + (level >= timeline_first_slot(timeline));
}

struct number timeline_seconds(int64_t time, int64_t step)
{
    struct number number;
    int decimals = CLAMP(9 - (int)floor(log10((double)MAX(step, 1))), 0, 6);
    snprintf(number.text, sizeof number.text, "%.*f", decimals, (double)time / 1e9);
    return number;
}

/* Draws the row's label, and returns a pen at its first column. */
static struct pen start_row(const struct painter *painter, int row, bool current, const char *label)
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

static bool is_selected(const struct painter *painter, struct interval time)
{
    return !painter->scene->printing && time.from < painter->selection.to &&
           painter->selection.from < time.to;
}

/* One cell of a bar, of which `full` and `marked` eighths lie at and above this cell's foot. */
static void draw_bar_cell(const struct painter *painter, struct pen *pen, long full, long marked,
                          bool selected)
{
    static const uint32_t blocks[EIGHTHS + 1] = {' ',  U'▁', U'▂', U'▃', U'▄',
                                                 U'▅', U'▆', U'▇', U'█'};
    enum color_depth depth = painter->canvas->depth;
    full = CLAMP(full, 0, EIGHTHS);
    marked = CLAMP(marked, 0, EIGHTHS);
    uint32_t code = blocks[full];
    pen->style = style_in(depth, marked * 2 >= MAX(full, 1) ? MARKED_COLOR : PLAIN_COLOR);
    if (depth == COLORS_NONE) {
        code = painter->activity->sum.marked > 0 && full && !marked ? U'░' : code;
        pen->style.attributes = selected ? STYLE_REVERSE : 0;
    } else if (full == EIGHTHS && marked > 0 && marked < EIGHTHS) {
        code = blocks[marked];
        pen->style = (struct style){style_on(depth, MARKED_COLOR).paper,
                                    style_on(depth, PLAIN_COLOR).paper, 0};
    } else if (selected) {
        pen->style.paper = style_of_role(depth, ROLE_CURSOR).paper;
    }
    pen_repeat(pen, code, 1);
}

static void draw_bars(const struct painter *painter, struct pen pen, const struct bucket *buckets,
                      double eighth, int foot)
{
    for (size_t column = 0; column < painter->activity->rules.columns; column++) {
        struct bucket bucket = buckets[column];
        long full = bucket.amount > 0 ? MAX(lround(bucket.amount / eighth), 1) : 0;
        long marked = bucket.marked > 0 ? MAX(lround(bucket.marked / eighth), 1) : 0;
        draw_bar_cell(painter, &pen, full - foot, marked - foot,
                      is_selected(painter, activity_column(painter->activity, column)));
    }
}

static double peak_of(const struct bucket *buckets, size_t count, double peak)
{
    for (size_t i = 0; i < count; i++)
        peak = fmax(peak, buckets[i].amount);
    return peak;
}

static void draw_chart(const struct painter *painter)
{
    const struct activity *activity = painter->activity;
    const struct analysis *analysis = &painter->scene->analysis;
    int rows = painter->timeline->chart_rows;
    double peak = peak_of(activity->all, activity->rules.columns, 0);
    double seconds =
        (double)(activity->whole.to - activity->whole.from) / 1e9 / (double)activity->rules.columns;
    struct buffer scale = {0};
    if (span_contains(span_of(analysis->event), "-clock") &&
        span_is(span_of(analysis->unit), UNIT_NANOSECONDS))
        buffer_printf(&scale, "%.2g CPUs", peak / seconds / 1e9);
    else
        buffer_printf(&scale, "%s/s",
                      format_bare_amount(round(peak / seconds), analysis->unit).text);
    for (int row = 0; row < rows; row++) {
        const char *label = row == 0 ? buffer_string(&scale) : "";
        struct pen pen = start_row(painter, row, row == rows - 1 && painter->timeline->level == 0,
                                   row == rows - 1 ? "all" : label);
        draw_bars(painter, pen, activity->all, peak / (rows * EIGHTHS), (rows - 1 - row) * EIGHTHS);
    }
    buffer_free(&scale);
}

/* 1, 2 or 5 times a power of ten, and at least `least`. */
static int64_t round_step(double least)
{
    double power = pow(10, floor(log10(fmax(least, 1))));
    double step = least <= 2 * power ? 2 * power : 5 * power;
    return (int64_t)fmin(least <= step ? step : 10 * power, 1e18);
}

static void draw_axis(const struct painter *painter)
{
    const struct activity *activity = painter->activity;
    struct pen axis = start_row(painter, painter->timeline->chart_rows, false, "seconds");
    struct interval whole = activity->whole;
    int64_t step = round_step((double)(whole.to - whole.from) * TICK_SPACING /
                              (double)activity->rules.columns);
    for (int64_t tick = (whole.from - 1) / step + (whole.from > 0); tick <= (whole.to - 1) / step;
         tick++) {
        struct pen pen = axis;
        pen_take(&pen, (int)activity_column_at(activity, tick * step));
        struct number text = timeline_seconds(tick * step, step);
        pen_role(&pen, ROLE_DIM);
        if (text_width(span_of(text.text)) < pen_room(&pen))
            pen_printf(&pen, "▏%s", text.text);
    }
    for (size_t column = 0; column < activity->rules.columns; column++) {
        pen_role(&axis, ROLE_CURSOR);
        struct pen cell = pen_take(&axis, 1);
        if (is_selected(painter, activity_column(activity, column)))
            pen_repeat(&cell, U'▲', 1);
    }
}

/* Where room is short, ids are given only to tell threads of one name apart. */
static void append_thread(struct buffer *out, const struct painter *painter, uint32_t id)
{
    const struct profile *profile = painter->scene->profile;
    const struct thread *thread = &profile->threads.items[id];
    if (painter->timeline->label_width > BRIEF_LABEL_WIDTH) {
        buffer_append(out, strings_text(&profile->thread_names, id));
        return;
    }
    size_t same_name = 0;
    for (size_t i = 0; i < painter->activity->lanes.count; i++) {
        uint32_t other = painter->activity->lanes.items[i].thread;
        same_name += other != NO_ID && span_equal(profile->threads.items[other].comm, thread->comm);
    }
    buffer_append(out, thread->comm);
    if (same_name > 1 && thread->tid != NO_PID)
        buffer_printf(out, " %" PRId64, thread->tid);
}

static void draw_lanes(const struct painter *painter)
{
    const struct activity *activity = painter->activity;
    double peak = 0;
    for (size_t i = 0; i < activity->lanes.count; i++) {
        if (activity->lanes.items[i].threads == 1)
            peak = peak_of(activity->lanes.items[i].buckets, activity->rules.columns, peak);
    }
    struct buffer label = {0};
    for (size_t i = 0; i < activity->lanes.count; i++) {
        const struct lane *lane = &activity->lanes.items[i];
        label.length = 0;
        if (lane->thread != NO_ID)
            append_thread(&label, painter, lane->thread);
        else if (lane->base)
            buffer_add(&label, "all before");
        else
            buffer_printf(&label, "%u others", lane->threads);
        struct pen pen = start_row(painter, timeline_row_of(painter->timeline, i + 1),
                                   painter->timeline->level == i + 1, buffer_string(&label));
        /* A little short of full, so that the lanes stay apart. */
        draw_bars(painter, pen, lane->buckets,
                  peak_of(lane->buckets, activity->rules.columns, peak) / (EIGHTHS - 1), 0);
    }
    buffer_free(&label);
}

static void draw_map_cell(const struct painter *painter, struct pen *pen, size_t column,
                          size_t slot, double peak)
{
    static const uint32_t shades[HEAT_LEVELS] = {U'·', U'·', U'░', U'░', U'▒', U'▓', U'█'};
    const struct timeline *timeline = painter->timeline;
    enum color_depth depth = painter->canvas->depth;
    struct bucket bucket = painter->activity->map[column * painter->activity->rules.slots + slot];
    int level = (int)lround(share_of(bucket.amount, peak) * (HEAT_LEVELS - 1));
    bool mostly_marked = bucket.marked * 2 > bucket.amount;
    bool on_cursor =
        timeline->level == timeline_first_slot(timeline) + slot && column == timeline->column;
    bool chosen =
        timeline->chosen.to && is_selected(painter, activity_cell(painter->activity, column, slot));

    uint32_t code = ' ';
    pen_role(pen, ROLE_PLAIN);
    if (bucket.amount > 0 && depth == COLORS_NONE) {
        code = mostly_marked ? '*' : shades[level];
    } else if (bucket.amount > 0) {
        /* Dots leave the heat in sight, and cannot be taken for a stripe. */
        code = bucket.marked > 0 ? U'·' : ' ';
        code = mostly_marked ? '*' : code;
        pen->style = (struct style){style_on(depth, MARKED_COLOR).paper,
                                    style_on(depth, heat_color(level)).paper, 0};
    }
    if (on_cursor && !painter->scene->printing) {
        pen_role(pen, ROLE_CURSOR);
        code = U'●';
    } else if (chosen && depth == COLORS_NONE) {
        pen_role(pen, ROLE_CURSOR);
    } else if (chosen) {
        pen->style.ink = style_of_role(depth, ROLE_CURSOR).paper;
        code = U'●';
    }
    pen_repeat(pen, code, 1);
}

static void draw_map(const struct painter *painter)
{
    const struct activity *activity = painter->activity;
    size_t slots = activity->rules.slots;
    size_t first = timeline_first_slot(painter->timeline);
    int top = timeline_row_of(painter->timeline, first);
    struct pen caption = start_row(painter, top - 1, false, "");
    pen_role(&caption, ROLE_DIM);
    pen_printf(&caption, "within each %s: %s is busier, a stripe is periodic work",
               activity->period == 1000000000
                   ? "second"
                   : format_amount((double)activity->period, UNIT_NANOSECONDS).text,
               painter->canvas->depth == COLORS_NONE ? "denser" : "redder");
    double peak = peak_of(activity->map, activity->rules.columns * slots, 0);
    struct buffer label = {0};
    for (size_t slot = 0; slot < slots; slot++) {
        label.length = 0;
        buffer_printf(&label, "+%.0f ms",
                      (double)activity->period / 1e6 * (double)slot / (double)slots);
        struct pen pen = start_row(painter, top + (int)slot,
                                   painter->timeline->level == first + slot, buffer_string(&label));
        for (size_t column = 0; column < activity->rules.columns; column++)
            draw_map_cell(painter, &pen, column, slot, peak);
    }
    buffer_free(&label);
}

void timeline_draw(void *state, const struct scene *scene, struct canvas *canvas,
                   struct region region)
{
    const struct timeline *timeline = state;
    if (!timeline->activity.all) {
        view_draw_notice(
            canvas, region,
            "This input has no time stamps, so there is no timeline. "
            "perf.data, perf script text and JFR recordings have them; folded stacks do not.");
        return;
    }
    struct painter painter = {timeline, &timeline->activity,         scene, canvas,
                              region,   timeline_selection(timeline)};
    draw_chart(&painter);
    draw_axis(&painter);
    draw_lanes(&painter);
    if (timeline->activity.period)
        draw_map(&painter);
}
