#include "tui/widgets/columns.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "layout/shorten.h"
#include "query/compare/noise.h"
#include "query/summary.h"

enum {
    MARGIN = 1,
    AMOUNT_WIDTH = 8,
    SHARE_WIDTH = 7,
    CHANGE_WIDTH = 9,
    EIGHTHS = 8,
    GAP = 2,
    INDENT_ROOM = 40,
};

/* Widths; 0 leaves a column out. */
struct plan {
    int amount;
    int bar;
    int samples;
    bool both; /* the measure that is not being shown has its columns too */
};

static struct plan plan_for(const struct answer *answer, const struct presentation *show, int width)
{
    bool counts = answer->analysis.scale.counted &&
                  !span_is(span_of(answer->analysis.selection.unit), UNIT_SAMPLES);
    /* A tree needs room to indent, so it does without bars and counts for longer. */
    int spare = width - (show->view == VIEW_TREE && !answer->analysis.comparison ? INDENT_ROOM : 0);
    return (struct plan){
        .amount = width >= 60 ? AMOUNT_WIDTH : 0,
        .bar = spare >= 72 ? CLAMP((spare - 50) / 7, 4, 16) : 0,
        .samples = counts && spare >= 80 ? AMOUNT_WIDTH : 0,
        .both = width >= 36,
    };
}

static struct costs measured(const struct presentation *show, const struct figures *figures)
{
    return presentation_measure(show) == MEASURE_SELF ? figures->self : figures->total;
}

static int group_width(struct plan plan)
{
    return plan.amount + SHARE_WIDTH + (plan.bar ? plan.bar + 1 : 0);
}

void columns_draw_bar(struct pen *pen, int width, double share, struct rgb color)
{
    static const uint32_t partial[EIGHTHS] = {' ', U'▏', U'▎', U'▍', U'▌', U'▋', U'▊', U'▉'};
    if (width == 0)
        return;
    pen_take(pen, 1);
    struct pen bar = pen_take(pen, width);
    int eighths = share > 0 ? MAX((int)lround(fmin(share, 1) * width * EIGHTHS), 1) : 0;
    bar.style = style_in(pen->canvas->depth, color);
    pen_repeat(&bar, U'█', eighths / EIGHTHS);
    pen_repeat(&bar, partial[eighths % EIGHTHS], 1);
}

static void draw_group(const struct answer *answer, const struct presentation *show,
                       struct plan plan, const struct figures *figures, enum measure measure,
                       struct pen *pen)
{
    const struct analysis *analysis = &answer->analysis;
    struct costs costs = measure == MEASURE_SELF ? figures->self : figures->total;
    double share = analysis_share(analysis, costs);
    if (!costs_any(costs)) {
        pen_take(pen, group_width(plan));
        return;
    }
    pen_role(pen, measure == presentation_measure(show) ? ROLE_PLAIN : ROLE_DIM);
    pen_right(pen, plan.amount,
              format_bare_amount(analysis_size(analysis, costs), analysis->selection.unit).text);
    pen_right(pen, SHARE_WIDTH, format_share(share).text);
    if (measure == MEASURE_SELF)
        columns_draw_bar(pen, plan.bar, share_of(share, answer->palette.hottest),
                         heat_color(MAX(palette_heat(&answer->palette, figures->name), 3)));
    else
        columns_draw_bar(pen, plan.bar, share, (struct rgb)RGB(0x5fafd7));
}

static void draw_change(const struct answer *answer, const struct presentation *show,
                        struct plan plan, const struct figures *figures, struct pen *pen)
{
    const struct analysis *analysis = &answer->analysis;
    struct costs costs = measured(show, figures);
    double change = analysis_change(analysis, costs);
    bool notable = noise_is_notable(analysis, costs, figures->verdict);
    pen_role(pen, notable ? ROLE_PLAIN : ROLE_DIM);
    for (enum side side = SIDES; side-- > 0;)
        pen_right(
            pen, plan.amount,
            format_bare_amount(analysis_amount(analysis, costs, side), analysis->selection.unit)
                .text);
    if (notable)
        pen_role(pen, change > 0 ? ROLE_GREW : ROLE_SHRANK);
    pen_right(pen, plan.bar ? CHANGE_WIDTH : 0, summary_difference(analysis, costs).text);
    pen_right(pen, CHANGE_WIDTH - 1, format_change(change, false).text);
    pen_right(pen, plan.bar ? SHARE_WIDTH : 0, summary_ratio(analysis, costs).text);
    pen_right(pen, plan.both ? AMOUNT_WIDTH : 0, verdict_name(figures->verdict));
}

void columns_draw(const struct answer *answer, const struct presentation *show,
                  const struct figures *figures, struct pen *pen)
{
    struct plan plan = plan_for(answer, show, pen_room(pen));
    pen_take(pen, MARGIN);
    if (answer->analysis.comparison) {
        draw_change(answer, show, plan, figures, pen);
    } else {
        for (enum measure measure = MEASURES; measure-- > 0;) {
            if (plan.both || measure == presentation_measure(show))
                draw_group(answer, show, plan, figures, measure, pen);
        }
        uint64_t samples = measured(show, figures).side[SIDE_MAIN].samples;
        pen_role(pen, ROLE_DIM);
        pen_right(pen, plan.samples, format_bare_amount((double)samples, UNIT_SAMPLES).text);
    }
    pen_take(pen, GAP);
}

static void draw_change_heading(const struct presentation *show, struct plan plan, struct pen *pen)
{
    pen_right(pen, plan.amount, "before");
    pen_right(pen, plan.amount, "after");
    pen_role(pen, ROLE_KEY);
    pen_right(pen, plan.bar ? CHANGE_WIDTH : 0,
              presentation_measure(show) == MEASURE_SELF ? "self" : "total");
    pen_role(pen, ROLE_STRONG);
    pen_right(pen, CHANGE_WIDTH - 1, "of base");
    pen_right(pen, plan.bar ? SHARE_WIDTH : 0, "ratio");
    pen_right(pen, plan.both ? AMOUNT_WIDTH : 0, "verdict");
}

void columns_draw_heading(const struct answer *answer, const struct presentation *show,
                          struct pen *pen)
{
    static const char *const titles[MEASURES][2] = {{"total", "▼total"}, {"self", "▼self"}};
    struct plan plan = plan_for(answer, show, pen_room(pen));
    pen_take(pen, MARGIN);
    pen_role(pen, ROLE_STRONG);
    if (answer->analysis.comparison)
        draw_change_heading(show, plan, pen);
    for (enum measure measure = MEASURES; measure-- > 0 && !answer->analysis.comparison;) {
        bool shown = measure == presentation_measure(show);
        struct pen group = pen_take(pen, plan.both || shown ? group_width(plan) : 0);
        pen_role(&group, shown ? ROLE_KEY : ROLE_STRONG);
        pen_right(&group, plan.amount + SHARE_WIDTH,
                  titles[measure][shown && show->order == ORDER_WEIGHT]);
    }
    pen_right(pen, answer->analysis.comparison ? 0 : plan.samples, "samples");
    pen_take(pen, GAP);
    bool by_name = show->order == ORDER_NAME;
    pen_say(pen, by_name ? ROLE_KEY : ROLE_STRONG, by_name ? "▲" : "");
    pen_write(pen,
              span_of(query_count_steps(&answer->analysis.query, STEP_BY_MODULE) ? "module"
                                                                                 : "function"));
}

enum measure columns_heading_at(const struct answer *answer, const struct presentation *show,
                                int width, int x)
{
    struct plan plan = plan_for(answer, show, width);
    if (answer->analysis.comparison || !plan.both)
        return x < width / 2 ? presentation_measure(show) : MEASURES;
    if (x > MARGIN + 2 * group_width(plan))
        return MEASURES;
    return x <= MARGIN + group_width(plan) ? MEASURE_SELF : MEASURE_TOTAL;
}

void columns_draw_name(const struct analysis *analysis, const struct search *search, uint32_t frame,
                       size_t other_modules, const char *suffix, struct pen *pen)
{
    const struct frames *frames = analysis_frames(analysis);
    struct buffer text = {0};
    shorten(&text, frames_name(frames, frame), pen_room(pen) - text_width(span_of(suffix)));
    buffer_add(&text, suffix);
    pen_role(pen, search_matches(search, frames_at(frames, frame)->name) ? ROLE_FOUND : ROLE_PLAIN);
    pen_write(pen, buffer_span(&text));

    struct span module = frames_module(frames, frame);
    if (frames_at(frames, frame)->kind == KIND_PROCESS && frame != ROOT_FRAME)
        module = SPAN("process");
    else if (span_is(module, "[kernel.kallsyms]"))
        module = SPAN("kernel");
    pen_take_end(pen, MARGIN);
    char more[24] = "";
    if (other_modules)
        snprintf(more, sizeof more, " +%zu", other_modules);
    int room = pen_room(pen) - GAP - (int)strlen(more);
    text.length = 0;
    if (room >= MIN(text_width(module), AMOUNT_WIDTH)) {
        text_append_cut(&text, module, room);
        buffer_add(&text, more);
    }
    pen_role(pen, ROLE_DIM);
    pen_right(pen, pen_room(pen), buffer_string(&text));
    buffer_free(&text);
}

void columns_draw_cursor(const struct analysis *analysis, struct pen row)
{
    struct pen mark = row;
    pen_write(&mark, SPAN("▶"));
    pen_role(&row, analysis->comparison ? ROLE_DIFF_CURSOR : ROLE_CURSOR);
    pen_restyle(&row, pen_room(&row));
}
