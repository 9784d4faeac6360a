/* The timeline's flame chart and heat map. */
#include <math.h>

#include "base/text.h"
#include "layout/shorten.h"
#include "render/texture.h"
#include "tui/views/timeline.h"

enum {
    PALER = 40, /* one step of xterm's cube */
    LEAST_LABEL = 3,
    SPARE_FOR_TIME = 12,
};

/* The chart */

/* Libraries and the kernel are paler, so that the user's functions stand out of one colour. */
static struct texture texture_of_interval(const struct canvas *canvas, enum run_state state,
                                          bool own)
{
    if (own || canvas->depth != COLORS_256)
        return texture_of_state(canvas, state);
    struct rgb color = state_color(state);
    color = (struct rgb){(uint8_t)MIN(color.red + PALER, UINT8_MAX),
                         (uint8_t)MIN(color.green + PALER, UINT8_MAX),
                         (uint8_t)MIN(color.blue + PALER, UINT8_MAX)};
    return (struct texture){style_on(canvas->depth, color), ' '};
}

static struct texture texture_of_box(const struct timeline_painter *painter, struct chart_box box,
                                     bool own)
{
    const struct timeline *timeline = painter->timeline;
    const struct palette *palette = &painter->scene->answer.palette;
    const struct calltree *tree = &painter->scene->answer.analysis.tree;
    enum color_depth depth = painter->canvas->depth;
    uint32_t name = calltree_at(tree, box.node)->label;
    if (search_matches(timeline->activity.rules.marks.search, name))
        return (struct texture){style_of_role(depth, ROLE_MATCH), depth == COLORS_NONE ? '*' : ' '};
    if (painter->scene->answer.analysis.selection.intervals && palette->scheme == SCHEME_HEAT)
        return texture_of_interval(painter->canvas, chart_box_state(&timeline->chart, box), own);
    int heat = palette_heat(palette, name);
    if (depth == COLORS_NONE)
        return texture_of_heat(painter->canvas, heat);
    struct rgb color = palette->scheme == SCHEME_HEAT
                           ? heat_color(heat)
                           : palette_color(palette, tree->frames.items[box.node],
                                           calltree_total(tree, box.node), MEASURE_TOTAL);
    return (struct texture){style_on(depth, color), ' '};
}

/* The name, and where there is room how long the box lasts. */
static void append_label(struct buffer *out, const struct chart *chart, struct chart_box box,
                         int columns)
{
    const struct analysis *analysis = chart->tracks->analysis;
    if (columns < LEAST_LABEL)
        return;
    shorten(out, frames_name(analysis_frames(analysis), analysis->tree.frames.items[box.node]),
            columns);
    /* A box at an edge may go on for long, and takes as long to measure. */
    if (text_width(buffer_span(out)) + SPARE_FOR_TIME > columns || box.left == 0 ||
        box.right == chart->ruler.columns)
        return;
    bool is_one = false;
    struct interval time = chart_box_time(chart, box, &is_one);
    if (is_one)
        buffer_printf(out, " %s",
                      format_amount((double)interval_length(time), UNIT_NANOSECONDS).text);
}

static void draw_box(const struct timeline_painter *painter, struct pen pen, struct chart_box box,
                     bool selected)
{
    const struct analysis *analysis = &painter->scene->answer.analysis;
    enum color_depth depth = painter->canvas->depth;
    bool own = analysis_owner(analysis, analysis->tree.frames.items[box.node]) == OWNER_USER;
    struct texture texture = texture_of_box(painter, box, own);
    if (selected)
        texture =
            (struct texture){style_of_role(depth, ROLE_CURSOR), depth == COLORS_NONE ? U'─' : ' '};
    else if (depth == COLORS_256 && own)
        texture.style.attributes |= STYLE_BOLD;
    struct buffer label = {0};
    append_label(&label, &painter->timeline->chart, box, pen_room(&pen) - 1);
    pen.style = texture.style;
    pen_repeat(&pen, selected ? U'▶' : U'▏', 1);
    pen_write(&pen, buffer_span(&label));
    if (label.length && pen_room(&pen) > 1)
        pen_repeat(&pen, ' ', 1);
    pen_fill(&pen, texture.shade);
    buffer_free(&label);
}

static void draw_chart_row(const struct timeline_painter *painter, struct pen pen, uint32_t row,
                           struct chart_box cursor)
{
    const struct chart *chart = &painter->timeline->chart;
    for (size_t column = 0; column < chart->ruler.columns;) {
        struct chart_box box = chart_box_at(chart, column, row);
        struct pen part = pen_take(&pen, (int)(box.right - column));
        if (box.node != NO_ID)
            draw_box(painter, part, box, box.node == cursor.node && box.left == cursor.left);
        column = box.right;
    }
}

/* The margin counts the rows that are left out above a row, and below the last. */
void timeline_draw_chart(const struct timeline_painter *painter)
{
    const struct timeline *timeline = painter->timeline;
    const struct chart_rows *rows = &timeline->chart_rows;
    struct chart_box cursor = timeline_cursor_box(timeline);
    struct chart_rows printed = {0};
    if (painter->scene->printing) {
        chart_choose_rows(&timeline->chart,
                          (size_t)MAX(painter->region.height - timeline->rows.lower, 0), NO_ID,
                          &printed);
        rows = &printed;
        cursor.node = NO_ID;
    }
    struct buffer label = {0};
    for (size_t i = 0; i < rows->count; i++) {
        uint32_t row = rows->items[i];
        uint32_t above = i ? row - rows->items[i - 1] - 1 : row;
        uint32_t below = i + 1 == rows->count ? timeline->chart.rows - row - 1 : 0;
        label.length = 0;
        if (above)
            buffer_printf(&label, "▲%u%s", above, below ? " " : " hidden");
        if (below)
            buffer_printf(&label, "▼%u%s", below, above ? "" : " hidden");
        bool current =
            cursor.node != NO_ID && timeline->tracks.places[cursor.node].depth == row + 1;
        draw_chart_row(painter,
                       timeline_start_row(painter, timeline->rows.lower + (int)i, current,
                                          buffer_string(&label)),
                       row, cursor);
    }
    if (timeline->chart.rows == 0) {
        struct pen pen =
            timeline_start_row(painter, timeline->rows.lower, timeline->part == PART_LOWER, "");
        pen_say(&pen, ROLE_DIM, "This thread has no samples here");
    }
    buffer_free(&label);
    ARRAY_FREE(printed);
}

/* The map */

static void draw_map_cell(const struct timeline_painter *painter, struct pen *pen, size_t column,
                          size_t slot, double peak)
{
    static const uint32_t shades[HEAT_LEVELS] = {U'·', U'·', U'░', U'░', U'▒', U'▓', U'█'};
    const struct timeline *timeline = painter->timeline;
    enum color_depth depth = painter->canvas->depth;
    struct bucket bucket =
        painter->timeline->activity.map[column * painter->timeline->activity.rules.slots + slot];
    int level = (int)lround(share_of(bucket.amount, peak) * (HEAT_LEVELS - 1));
    bool mostly_marked = bucket.marked * 2 > bucket.amount;
    bool on_cursor = timeline->part == PART_LOWER && timeline->slot == slot &&
                     column == timeline_cursor_column(timeline);
    bool chosen =
        timeline->chosen.to &&
        interval_overlap(painter->selection, activity_cell(&timeline->activity, column, slot));

    uint32_t code = ' ';
    pen_role(pen, ROLE_PLAIN);
    if (bucket.amount > 0 && depth == COLORS_NONE) {
        code = mostly_marked ? '*' : shades[level];
    } else if (bucket.amount > 0) {
        /* Dots leave the heat in sight, and cannot be taken for a stripe. */
        code = bucket.marked > 0 ? U'·' : ' ';
        code = mostly_marked ? '*' : code;
        pen->style = (struct style){style_on(depth, TIMELINE_MARKED_COLOR).paper,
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

void timeline_draw_map(const struct timeline_painter *painter)
{
    const struct timeline *timeline = painter->timeline;
    const struct activity *activity = &timeline->activity;
    size_t slots = activity->rules.slots;
    double peak = timeline_peak(activity->map, activity->ruler.columns * slots);
    struct buffer label = {0};
    for (size_t slot = 0; slot < slots; slot++) {
        label.length = 0;
        buffer_printf(&label, "+%.0f ms",
                      (double)activity->period / 1e6 * (double)slot / (double)slots);
        struct pen pen = timeline_start_row(painter, timeline->rows.lower + (int)slot,
                                            timeline->part == PART_LOWER && timeline->slot == slot,
                                            buffer_string(&label));
        for (size_t column = 0; column < activity->ruler.columns; column++)
            draw_map_cell(painter, &pen, column, slot, peak);
    }
    buffer_free(&label);
}
