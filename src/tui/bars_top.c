#include <math.h>

#include "base/text.h"
#include "query/summary.h"
#include "tui/bars.h"

#define SEPARATOR " · "

enum {
    MAX_ITEMS = 14,
    SEPARATOR_WIDTH = 3,
    LEAST_NAME = 12,
    LAST_RANK = 5,
    NAMED_TABS_WIDTH = 140,
    NUMBERED_TABS_WIDTH = 70,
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
    if (loader->recorder && !loader->recorder->ended)
        buffer_add(text, "● recording");
    else
        buffer_printf(text, "loading %s", amount.text);
}

/* Totals that differ by this share call for normalising. */
#define UNEVEN_TOTALS 0.2

static void add_comparison(struct items *items, const struct analysis *analysis)
{
    struct buffer shift = {0};
    summary_append_shift(&shift, analysis);
    if (shift.length)
        buffer_append(add_item(items, 1, ROLE_BAR_WARNING), buffer_span(&shift));
    bool uneven = fabs(analysis_change(analysis, analysis_total(analysis))) >= UNEVEN_TOTALS;
    if (uneven && analysis->normalization == NORMALIZE_NONE)
        buffer_add(add_item(items, 2, ROLE_BAR_WARNING), "totals differ: try =");
    summary_append_normalization(add_item(items, 0, ROLE_BAR), analysis);
    buffer_free(&shift);
}

static void add_totals(struct items *items, const struct analysis *analysis)
{
    struct costs total = analysis_total(analysis);
    if (*analysis->event)
        buffer_add(add_item(items, analysis->comparing ? 4 : 3, ROLE_BAR), analysis->event);
    if (analysis->comparing)
        add_comparison(items, analysis);
    else if (!span_is(span_of(analysis->unit), UNIT_SAMPLES) || !analysis->counted)
        buffer_printf(add_item(items, analysis->counted ? 4 : 1, ROLE_BAR), "%s%s",
                      *analysis->unit ? "" : "total ",
                      format_amount(analysis_size(analysis, total), analysis->unit).text);
    if (analysis->counted && !analysis->comparing)
        buffer_add(add_item(items, 2, ROLE_BAR),
                   format_counted(total.side[SIDE_MAIN].samples, "sample").text);
    if (summary_is_estimated(analysis))
        buffer_add(add_item(items, 0, ROLE_BAR_WARNING), "stacks are estimates");
    if (costs_any(analysis->omitted[OMIT_IDLE]))
        buffer_printf(
            add_item(items, 1, ROLE_BAR_WARNING), "idle %s hidden",
            format_brief_share(summary_share(analysis, analysis->omitted[OMIT_IDLE])).text);
}

/* Idle time is no problem while it is hidden. */
static const char *worst_problem(const struct scene *scene)
{
    for (size_t i = 0; i < scene->evidence.diagnostics.count; i++) {
        const struct diagnostic *diagnostic = &scene->evidence.diagnostics.items[i];
        if (strcmp(diagnostic->kind, "idle") != 0 || !scene->analysis.selection.hides_idle)
            return diagnostic->brief;
    }
    return NULL;
}

static void gather_items(struct items *items, const struct browser *browser)
{
    const struct scene *scene = &browser->scene;
    if (scene->ready)
        add_totals(items, &scene->analysis);
    const char *problem = scene->ready ? worst_problem(scene) : NULL;
    if (problem && !loader_busy(browser->loader))
        buffer_printf(add_item(items, 1, ROLE_BAR_WARNING), "⚠ %s", problem);
    if (browser->loader->options.window > 0)
        buffer_printf(add_item(items, 2, ROLE_BAR), "last %g s", browser->loader->options.window);
    if (scene->profile->frozen)
        buffer_add(add_item(items, 0, ROLE_BAR_ACTIVE), " frozen ");
    if (loader_busy(browser->loader))
        add_progress(items, browser->loader);
}

static void append_tab(struct buffer *out, const struct browser *browser, enum view_id id)
{
    const struct scene *scene = &browser->scene;
    bool alone = scene->printing || browser->width < NUMBERED_TABS_WIDTH;
    out->length = 0;
    if (browser->width >= NAMED_TABS_WIDTH && !alone)
        buffer_printf(out, " %u %s ", id + 1, view_at(id)->title);
    else if (id == scene->show.view)
        buffer_printf(out, " %s ", view_at(id)->title);
    else if (!alone)
        buffer_printf(out, " %u%s", id + 1, id + 1 == scene->show.view ? " " : "");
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

static void draw_title(const struct browser *browser, struct pen *pen)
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
    if (scene->ready && scene->analysis.reversed)
        pen_write(pen, SPAN(" bottom-up"));
    if (scene->show.self)
        pen_write(pen, SPAN(" self"));
}

static void draw_bar(const struct browser *browser, struct pen pen)
{
    struct pen paper = pen;
    pen_role(&paper, ROLE_BAR);
    pen_fill(&paper, ' ');
    draw_title(browser, &pen);
    pen_take(&pen, 1);
    pen_take_end(&pen, 1);

    struct items items = {0};
    struct buffer name = {0};
    gather_items(&items, browser);
    if (browser->scene.ready && !browser->scene.analysis.comparing)
        summary_append_side(&name, &browser->scene.analysis, SIDE_MAIN);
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
            pen_say(&pen, ROLE_BAR_DIM, room > 0 ? SEPARATOR : "");
            pen_say(&pen, items.list[i].role, buffer_string(&items.list[i].text));
            room = 1;
        }
        buffer_free(&items.list[i].text);
    }
    buffer_free(&name);
}

/* The rows under the bar */

static void append_trail(const struct browser *browser, struct buffer *out, int columns)
{
    const struct view *view = browser_view(browser);
    if (view->trail && browser_has_graph(browser))
        view->trail(browser_state(browser), out, columns);
}

static bool has_comparison_row(const struct browser *browser)
{
    return browser->scene.ready && browser->scene.analysis.comparing;
}

static bool has_trail_row(const struct browser *browser)
{
    if (browser->height - has_comparison_row(browser) < LEAST_HEIGHT)
        return false;
    struct buffer text = {0};
    append_trail(browser, &text, 1);
    if (browser->scene.ready)
        summary_append_filters(&text, &browser->scene.analysis);
    bool any = text.length > 0;
    buffer_free(&text);
    return any;
}

static bool has_search_row(const struct browser *browser)
{
    const struct scene *scene = &browser->scene;
    bool roomy =
        browser->height - has_comparison_row(browser) - has_trail_row(browser) >= LEAST_HEIGHT;
    bool typing = browser->prompt && browser->prompt->change;
    return scene->show.search && *scene->show.search && !typing && roomy;
}

int bars_top_rows(const struct browser *browser)
{
    return 1 + has_comparison_row(browser) + has_trail_row(browser) + has_search_row(browser);
}

/* Both names, both totals as they were recorded, and the change after any normalising. */
static void draw_comparison_row(const struct analysis *analysis, struct pen pen)
{
    struct costs total = analysis_total(analysis);
    double change = analysis_change(analysis, total);
    struct buffer verdict = {0};
    struct number amounts[SIDES];
    buffer_printf(&verdict, "  total %s%s", format_change(change, false).text,
                  analysis->noise.total == VERDICT_NOISE ? " noise" : "");
    int room = pen_room(&pen) - text_width(buffer_span(&verdict)) - 7;
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        double amount = (double)total.side[side].weight * analysis->unit_scale /
                        MAX(analysis->selection.runs[side], 1);
        amounts[side] = format_bare_amount(amount, analysis->unit);
        room -= text_width(span_of(amounts[side].text));
    }
    struct buffer name = {0};
    for (enum side side = SIDES; side-- > 0;) {
        name.length = 0;
        summary_append_side(&name, analysis, side);
        pen_say(&pen, ROLE_DIM, side == SIDE_BASE ? " " : " → ");
        struct pen part = pen_take(&pen, MIN(text_width(buffer_span(&name)), MAX(room / 2, 3)));
        pen_say(&part, ROLE_PLAIN, buffer_string(&name));
        pen_role(&pen, ROLE_STRONG);
        pen_printf(&pen, " %s", amounts[side].text);
    }
    enum role role = change > 0 ? ROLE_GREW : ROLE_SHRANK;
    pen_say(&pen, noise_is_notable(analysis, total, analysis->noise.total) ? role : ROLE_DIM,
            buffer_string(&verdict));
    buffer_free(&name);
    buffer_free(&verdict);
}

static void draw_filters(const struct analysis *analysis, bool alone, struct pen *pen)
{
    struct buffer filters = {0};
    struct buffer kept = {0};
    summary_append_filters(&filters, analysis);
    if (filters.length) {
        buffer_printf(&kept, SEPARATOR "%s kept",
                      format_share(summary_share(analysis, analysis_total(analysis))).text);
        int most = (alone ? pen_room(pen) : pen_room(pen) * 3 / 5) - text_width(buffer_span(&kept));
        /* The newest filter is at the end, and is the one that must be seen. */
        struct span shown = buffer_span(&filters);
        if (text_width(shown) > most) {
            shown = text_tail(shown, most - 1);
            pen_say(pen, ROLE_WARNING, "…");
        }
        pen_role(pen, ROLE_WARNING);
        pen_write(pen, shown);
        pen_say(pen, ROLE_PLAIN, buffer_string(&kept));
        pen_say(pen, ROLE_DIM, alone ? "" : " │ ");
    }
    buffer_free(&filters);
    buffer_free(&kept);
}

static void draw_trail_row(const struct browser *browser, const struct surroundings *around,
                           struct pen pen)
{
    const struct analysis *analysis = &browser->scene.analysis;
    pen_take(&pen, 1);
    draw_filters(analysis, !around->zoomed, &pen);
    if (!around->zoomed)
        return;
    struct buffer text = {0};
    buffer_printf(&text, "  %s of all ", format_share(analysis_share(analysis, around->zoom)).text);
    int width = text_width(buffer_span(&text));
    struct pen share = pen_take_end(&pen, pen_room(&pen) > 2 * width ? width : 0);
    pen_say(&share, ROLE_DIM, buffer_string(&text));
    text.length = 0;
    append_trail(browser, &text, pen_room(&pen));
    pen_say(&pen, ROLE_PLAIN, buffer_string(&text));
    buffer_free(&text);
}

void bars_append_matched(struct buffer *out, const struct scene *scene,
                         const struct surroundings *around, int columns)
{
    const struct search *search = &scene->search;
    const struct analysis *analysis = &scene->analysis;
    if (*scene->search_error.text || search->function_count == 0) {
        buffer_add(out, *scene->search_error.text ? scene->search_error.text : "no match");
        return;
    }
    double share = analysis_share(analysis, scene->show.self ? search->self : search->total);
    buffer_printf(out, "%s%s of all", scene->show.self ? "self " : "", format_share(share).text);
    if (around->zoomed) {
        share = share_of(analysis_size(analysis, around->zoom_matched),
                         analysis_size(analysis, around->zoom));
        buffer_printf(out, SEPARATOR "%s of zoom", format_share(share).text);
    }
    size_t length = out->length;
    buffer_printf(out, SEPARATOR "%s", format_counted(search->function_count, "function").text);
    if (text_width(buffer_span(out)) > columns)
        out->length = length;
}

static void draw_search_row(const struct scene *scene, const struct surroundings *around,
                            struct pen pen)
{
    struct buffer matched = {0};
    bars_append_matched(&matched, scene, around, pen_room(&pen) * 2 / 3);
    pen_say(&pen, ROLE_FOUND, " /");
    int most = MAX(pen_room(&pen) - text_width(buffer_span(&matched)) - 2, LEAST_NAME / 2);
    struct pen pattern = pen_take(&pen, MIN(text_width(span_of(scene->show.search)), most));
    pen_say(&pattern, ROLE_FOUND, scene->show.search);
    pen_take(&pen, 2);
    pen_say(&pen, *scene->search_error.text ? ROLE_ERROR : ROLE_PLAIN, buffer_string(&matched));
    buffer_free(&matched);
}

void bars_draw_top(const struct browser *browser, const struct surroundings *around,
                   struct canvas *canvas)
{
    struct region whole = {0, 0, canvas->width, canvas->height};
    int row = 0;
    draw_bar(browser, pen_in(canvas, whole, row++));
    if (has_comparison_row(browser))
        draw_comparison_row(&browser->scene.analysis, pen_in(canvas, whole, row++));
    if (has_trail_row(browser))
        draw_trail_row(browser, around, pen_in(canvas, whole, row++));
    if (has_search_row(browser))
        draw_search_row(&browser->scene, around, pen_in(canvas, whole, row));
}
