/* The top bar: the views, and what the profile is. */
#include "base/text.h"
#include "query/summary.h"
#include "record/recorder.h"
#include "tui/bars.h"

enum {
    MAX_ITEMS = 14,
    SEPARATOR_WIDTH = 3,
    LEAST_NAME = 12,
    LAST_RANK = 5,
    NUMBERED_TABS_WIDTH = 150,
    NAMED_TABS_WIDTH = 100,
};

/* Facts for the top bar. Where room is short, the highest ranks are left out first. */
struct items {
    struct {
        struct buffer text;
        enum role role;
        int rank;
    } list[MAX_ITEMS];
    size_t count;
};

static struct buffer *add_item(struct items *items, int rank, enum role role)
{
    items->list[items->count].rank = rank;
    items->list[items->count].role = role;
    return &items->list[items->count++].text;
}

static int items_width(const struct items *items, int last_rank)
{
    int width = 0;
    for (size_t i = 0; i < items->count; i++) {
        if (items->list[i].rank <= last_rank)
            width += text_width(buffer_span(&items->list[i].text)) + SEPARATOR_WIDTH;
    }
    return width;
}

static void add_progress(struct items *items, const struct loader *loader)
{
    struct load_progress progress = loader_progress(loader);
    struct number amount = progress.share >= 0 ? format_brief_share(progress.share)
                                               : format_amount((double)progress.bytes, UNIT_BYTES);
    struct buffer *text = add_item(items, 0, ROLE_BAR_WARNING);
    if (recorder_of(loader) && !recorder_of(loader)->ended)
        buffer_add(text, "● recording");
    else
        buffer_printf(text, "loading %s", amount.text);
}

static void add_comparison(struct items *items, const struct analysis *analysis)
{
    struct buffer shift = {0};
    struct buffer *names = add_item(items, 3, ROLE_BAR);
    summary_append_side(names, analysis, SIDE_BASE);
    buffer_add(names, " → ");
    summary_append_side(names, analysis, SIDE_MAIN);
    summary_append_shift(&shift, analysis);
    if (shift.length)
        buffer_append(add_item(items, 1, ROLE_BAR_WARNING), buffer_span(&shift));
    summary_append_normalization(add_item(items, 0, ROLE_BAR), analysis);
    buffer_free(&shift);
}

/* A time is easily taken for the length of the recording, so it says what it is and gives both. */
static void add_weight(struct items *items, const struct analysis *analysis)
{
    const struct selection *selection = &analysis->selection;
    bool is_time = unit_nanoseconds(analysis->selection.unit) != 0;
    struct buffer *text = add_item(items, analysis->scale.counted && !is_time ? 4 : 2, ROLE_BAR);
    buffer_printf(text, "%s%s%s", *analysis->selection.unit ? "" : "total ",
                  summary_amount(analysis, analysis_size(analysis, analysis_total(analysis))).text,
                  selection->quantity == QUANTITY_CPU_TIME ? " CPU" : "");
    if (is_time && selection->duration[SIDE_MAIN] > 0)
        buffer_printf(text, " in %s",
                      format_amount((double)selection->duration[SIDE_MAIN], UNIT_NANOSECONDS).text);
}

/* "cycles" of "cycles:ppp", and "cycles:u" of "cycles:uP". */
static struct span without_precision(struct span event)
{
    size_t colon = span_find_last_byte(event, ':');
    struct span modifiers = span_from(event, colon + 1);
    if (colon == NOT_FOUND || strspn(modifiers.data, "ukhpP") < modifiers.length)
        return event;
    size_t kept = strspn(modifiers.data, "ukh");
    return span_head(event, colon + (kept ? kept + 1 : 0));
}

static void add_totals(struct items *items, const struct analysis *analysis)
{
    struct costs total = analysis_total(analysis);
    if (*analysis->selection.event)
        buffer_append(
            add_item(items,
                     analysis->comparison || analysis->selection.quantity == QUANTITY_CPU_TIME ? 4
                                                                                               : 3,
                     ROLE_BAR),
            without_precision(span_of(analysis->selection.event)));
    if (analysis->comparison)
        add_comparison(items, analysis);
    else if (!span_is(span_of(analysis->selection.unit), UNIT_SAMPLES) || !analysis->scale.counted)
        add_weight(items, analysis);
    if (analysis->scale.counted && !analysis->comparison && !analysis->selection.intervals)
        buffer_add(add_item(items, unit_nanoseconds(analysis->selection.unit) ? 3 : 2, ROLE_BAR),
                   format_counted(total.side[SIDE_MAIN].samples, "sample").text);
    if (analysis->selection.recording.stacks.estimated)
        buffer_add(add_item(items, 0, ROLE_BAR_WARNING), "stacks are estimates");
    if (costs_any(analysis->ledger.omitted[OMIT_IDLE]))
        buffer_printf(
            add_item(items, 1, ROLE_BAR_WARNING), "idle %s hidden",
            format_brief_share(summary_share(analysis, analysis->ledger.omitted[OMIT_IDLE])).text);
}

static void gather_items(struct items *items, const struct browser *browser)
{
    const struct scene *scene = &browser->scene;
    const struct diagnostic *problem =
        scene->answer.ready
            ? evidence_worst(&scene->answer.evidence, &scene->answer.analysis.selection)
            : NULL;
    if (problem && !loader_busy(browser->loader))
        buffer_printf(add_item(items, 1, ROLE_BAR_WARNING), "⚠ %s", problem->brief);
    if (scene->answer.ready)
        add_totals(items, &scene->answer.analysis);
    if (browser->loader->options.window > 0)
        buffer_printf(add_item(items, 2, ROLE_BAR), "last %g s", browser->loader->options.window);
    if (browser->loader->builder.frozen)
        buffer_add(add_item(items, 0, ROLE_BAR_ACTIVE), " frozen ");
    if (loader_busy(browser->loader))
        add_progress(items, browser->loader);
}

/* Where only the view in use is named, the hints lead to the others. */
static void append_tab(struct buffer *out, const struct browser *browser, enum view_id id)
{
    const struct scene *scene = &browser->scene;
    int width = scene->printing ? 0 : browser->width;
    out->length = 0;
    if (width >= NUMBERED_TABS_WIDTH)
        buffer_printf(out, " %u %s ", id + 1, view_at(id)->title);
    else if (id == scene->show.view)
        buffer_printf(out, " %s ", view_at(id)->title);
    else if (width >= NAMED_TABS_WIDTH)
        buffer_printf(out, "%s%s%s", id > scene->show.view ? " " : "", view_at(id)->title,
                      id < scene->show.view ? " " : "");
}

enum view_id bars_tab_at(const struct browser *browser, int x)
{
    struct buffer tab = {0};
    enum view_id id = 0;
    for (; id < VIEWS; id++) {
        append_tab(&tab, browser, id);
        x -= text_width(buffer_span(&tab));
        if (x < 0)
            break;
    }
    buffer_free(&tab);
    return id < VIEWS ? id : browser->scene.show.view;
}

static void draw_tabs(const struct browser *browser, struct pen *pen)
{
    const struct scene *scene = &browser->scene;
    struct buffer tab = {0};
    for (enum view_id id = 0; id < VIEWS; id++) {
        append_tab(&tab, browser, id);
        pen_role(pen, id == scene->show.view ? ROLE_BAR_ACTIVE : ROLE_BAR_DIM);
        pen_write(pen, buffer_span(&tab));
    }
    buffer_free(&tab);
    pen_role(pen, ROLE_BAR_WARNING);
    if (scene->answer.ready && scene->answer.analysis.shape.reversed)
        pen_write(pen, SPAN(" bottom-up"));
    if (scene->show.self && scene->show.view != VIEW_FUNCTIONS)
        pen_write(pen, SPAN(" self"));
}

void bars_draw_title(const struct browser *browser, struct pen pen)
{
    struct pen paper = pen;
    pen_role(&paper, ROLE_BAR);
    pen_fill(&paper, ' ');
    draw_tabs(browser, &pen);
    pen_take(&pen, 1);
    pen_take_end(&pen, 1);

    struct items items = {0};
    struct buffer name = {0};
    gather_items(&items, browser);
    bool is_compared = browser->scene.answer.ready && browser->scene.answer.analysis.comparison;
    if (!is_compared && browser_program(browser).length)
        buffer_append(&name, browser_program(browser));
    else if (browser->scene.answer.ready && !is_compared)
        summary_append_side(&name, &browser->scene.answer.analysis, SIDE_MAIN);
    else if (loader_busy(browser->loader))
        buffer_append(&name, span_basename(span_of(loader_progress(browser->loader).name)));
    int name_width = text_width(buffer_span(&name));
    int last_rank = LAST_RANK;
    while (last_rank > 0 &&
           items_width(&items, last_rank) + MIN(name_width, LEAST_NAME * (1 + (last_rank > 3))) >
               pen_room(&pen))
        last_rank--;
    int room = pen_room(&pen) - items_width(&items, last_rank);
    pen_take(&pen, room - name_width);
    struct pen name_pen = pen_take(&pen, MIN(name_width, room));
    pen_say(&name_pen, ROLE_BAR, buffer_string(&name));
    room = MIN(room, name_width);
    pen_take(&pen, room == 0 ? SEPARATOR_WIDTH : 0);
    for (size_t i = 0; i < items.count; i++) {
        if (items.list[i].rank <= last_rank) {
            pen_say(&pen, ROLE_BAR_DIM, room > 0 ? BAR_SEPARATOR : "");
            pen_say(&pen, items.list[i].role, buffer_string(&items.list[i].text));
            room = 1;
        }
        buffer_free(&items.list[i].text);
    }
    buffer_free(&name);
}
