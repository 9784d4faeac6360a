#include "tui/widgets/detail.h"

#include "base/text.h"
#include "layout/rust_names.h"
#include "layout/shorten.h"
#include "query/compare/noise.h"
#include "query/graphs/states.h"
#include "query/lines/line_costs.h"
#include "query/summary.h"

enum {
    GAP = 3,
    ESSENTIAL_RANK = 1, /* facts up to this rank are worth a shorter name */
    LAST_RANK = 9,
    SHORT_FILE = 12,
};

void detail_free(struct detail *detail)
{
    buffer_free(&detail->name);
    for (size_t i = 0; i < detail->fact_count; i++)
        buffer_free(&detail->facts[i].value);
}

struct fact *detail_add(struct detail *detail, int rank, const char *label, const char *format, ...)
{
    struct fact *fact = &detail->facts[detail->fact_count++];
    *fact = (struct fact){.role = ROLE_PLAIN, .rank = rank};
    if (*label)
        buffer_printf(&fact->value, "%s ", label);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&fact->value, format, arguments);
    va_end(arguments);
    return fact;
}

void detail_add_change(struct detail *detail, const struct analysis *analysis, struct costs costs,
                       enum verdict verdict, bool self)
{
    double change = analysis_change(analysis, costs);
    enum role role = change > 0 ? ROLE_GREW : ROLE_SHRANK;
    role = noise_is_notable(analysis, costs, verdict) ? role : ROLE_PLAIN;
    detail_add(
        detail, 0, self ? "self" : "", "%s → %s",
        format_bare_amount(analysis_amount(analysis, costs, SIDE_BASE), analysis->selection.unit)
            .text,
        format_bare_amount(analysis_amount(analysis, costs, SIDE_MAIN), analysis->selection.unit)
            .text);
    struct fact *fact = detail_add(detail, 1, "", "%s", summary_difference(analysis, costs).text);
    fact->role = role;
    if (*summary_ratio(analysis, costs).text)
        buffer_printf(&fact->value, " %s", summary_ratio(analysis, costs).text);
    detail_add(detail, 0, "", "%s",
               verdict == VERDICT_UNKNOWN ? "noise unknown" : verdict_name(verdict))
        ->role = role;
    detail_add(detail, 2, "", "%s of the base", format_change(change, false).text);
}

void detail_add_costs(struct detail *detail, int rank, const char *label,
                      const struct analysis *analysis, struct costs costs)
{
    if (analysis->comparison) {
        detail_add_change(detail, analysis, costs,
                          noise_judge(analysis, costs, NULL, MEASURE_TOTAL), false);
        return;
    }
    if (!costs_any(costs)) {
        detail_add(detail, rank, label, "0")->role = ROLE_DIM;
        return;
    }
    double amount = analysis_size(analysis, costs);
    struct number text = detail->has_unit ? format_bare_amount(amount, analysis->selection.unit)
                                          : format_amount(amount, analysis->selection.unit);
    detail->has_unit = true;
    detail_add(detail, rank, label, "%s %s", text.text,
               format_share(analysis_share(analysis, costs)).text);
}

void detail_of_name(struct detail *detail, const struct analysis *analysis, uint32_t frame)
{
    const struct frames *frames = analysis_frames(analysis);
    buffer_set(&detail->name, frames_name(frames, frame));
    enum frame_kind kind = frames_at(frames, frame)->kind;
    struct span module = frames_module(frames, frame);
    if (module.length == 0 && kind != KIND_PROGRAM && frame != ROOT_FRAME)
        module = span_of(frame_kind_name(kind));
    struct source_line line = line_of_function(analysis, frames_at(frames, frame)->name);
    struct span file = span_basename(line_table_file(analysis->lines, line.file));
    if (line.file != NO_ID && line.number)
        detail_add(detail, ESSENTIAL_RANK + (text_width(file) > SHORT_FILE), "", "%.*s:%u",
                   SPAN_ARGS(file), line.number)
            ->role = ROLE_DIM;
    if (module.length)
        detail_add(detail, 3, "", "%.*s", SPAN_ARGS(module))->role = ROLE_DIM;
}

static void add_states(struct detail *detail, struct states states)
{
    struct fact *fact = NULL;
    for (enum run_state state = STATE_RUNNING; state < RUN_STATES; state++) {
        if (!states.weight[state])
            continue;
        fact = fact ? fact : detail_add(detail, 2, "", "%s", "");
        buffer_separate(&fact->value, ", ");
        buffer_printf(&fact->value, "%s %s", format_brief_share(states_share(states, state)).text,
                      run_state_name(state));
    }
}

void detail_of_node(struct detail *detail, struct graph *graph, uint32_t node, bool self_first)
{
    const struct analysis *analysis = graph->analysis;
    struct costs self = graph_self(graph, node);
    const struct graph_node *at = graph_at(graph, node);
    /* A caller is weighed by the callee's cost, and its own is not in this graph. */
    bool has_self = !graph->kind.upward || costs_any(self);
    self_first = self_first && has_self;
    struct costs first = self_first ? self : at->total;
    detail_of_name(detail, analysis, at->frame);
    if (analysis->comparison) {
        enum verdict verdict =
            noise_judge_frame(analysis, first, at->name, self_first ? MEASURE_SELF : MEASURE_TOTAL);
        detail_add_change(detail, analysis, first, verdict, self_first);
        return;
    }
    detail_add_costs(detail, 0, self_first ? "self" : "total", analysis, first);
    if (has_self)
        detail_add_costs(detail, 1, self_first ? "total" : "self", analysis,
                         self_first ? at->total : self);
    if (analysis->selection.intervals)
        add_states(detail, states_of_node(graph, node, self_first ? MEASURE_SELF : MEASURE_TOTAL));
    else if (analysis->scale.counted && !span_is(span_of(analysis->selection.unit), UNIT_SAMPLES))
        detail_add(detail, 5, "", "%s",
                   format_counted(first.side[SIDE_MAIN].samples, "sample").text);
}

static int facts_width(const struct detail *detail, int last_rank)
{
    int width = 0;
    for (size_t i = 0; i < detail->fact_count; i++) {
        const struct fact *fact = &detail->facts[i];
        if (fact->rank <= last_rank)
            width += GAP + text_width(buffer_span(&fact->value));
    }
    return width;
}

static void draw_facts(const struct detail *detail, struct pen *pen, bool first_on_line)
{
    int last_rank = LAST_RANK;
    while (last_rank > 0 && facts_width(detail, last_rank) > pen_room(pen) + first_on_line * GAP)
        last_rank--;
    for (size_t i = 0; i < detail->fact_count; i++) {
        const struct fact *fact = &detail->facts[i];
        if (fact->rank > last_rank)
            continue;
        /* One style for all of it, as each change of style adds to what a move sends. */
        pen_role(pen, fact->role);
        pen_repeat(pen, ' ', first_on_line ? 0 : GAP);
        pen_write(pen, buffer_span(&fact->value));
        first_on_line = false;
    }
}

bool detail_draw(const struct detail *detail, struct pen line)
{
    struct span name = buffer_span(&detail->name);
    int room = pen_room(&line) - facts_width(detail, ESSENTIAL_RANK);
    if (room < pen_room(&line) / 3)
        room = MAX(pen_room(&line) - facts_width(detail, 0), pen_room(&line) / 3);
    bool whole = text_head(name, room).length == name.length;
    struct buffer shown = {0};
    if (whole && !rust_name_is_legacy(name))
        buffer_append(&shown, name);
    else
        shorten(&shown, name, room);
    pen_role(&line, ROLE_STRONG);
    pen_write(&line, buffer_span(&shown));
    draw_facts(detail, &line, shown.length == 0);
    buffer_free(&shown);
    return whole;
}
