/* The rows under the top bar: the result, the filters and zoom, and the search. */
#include "base/text.h"
#include "layout/headline.h"
#include "query/compare/noise.h"
#include "query/summary.h"
#include "tui/bars.h"

enum {
    LEAST_PATTERN = 6,
};

static void append_trail(const struct browser *browser, struct buffer *out, int columns)
{
    const struct view *view = browser_view(browser);
    if (view->trail && browser_has_graph(browser))
        view->trail(browser_state(browser), out, columns);
}

static bool has_result_row(const struct browser *browser)
{
    return browser->scene.answer.ready && headline_exists(&browser->scene.answer.analysis);
}

static bool has_trail_row(const struct browser *browser)
{
    if (browser->height - has_result_row(browser) < LEAST_HEIGHT)
        return false;
    struct buffer text = {0};
    append_trail(browser, &text, 1);
    if (browser->scene.answer.ready)
        summary_append_filters(&text, &browser->scene.answer.analysis);
    bool any = text.length > 0;
    buffer_free(&text);
    return any;
}

static bool has_search_row(const struct browser *browser)
{
    const struct scene *scene = &browser->scene;
    bool roomy = browser->height - has_result_row(browser) - has_trail_row(browser) >= LEAST_HEIGHT;
    bool typing = prompt_is_live(&browser->prompt);
    return scene->show.search && *scene->show.search && !typing && roomy;
}

int bars_top_rows(const struct browser *browser)
{
    return 1 + has_result_row(browser) + has_trail_row(browser) + has_search_row(browser);
}

/* Both totals as they were recorded. */
static void append_totals(struct buffer *out, const struct analysis *analysis, bool named)
{
    for (enum side side = SIDES; side-- > 0;) {
        buffer_add(out, side == SIDE_BASE ? BAR_SEPARATOR : " → ");
        if (named) {
            summary_append_side(out, analysis, side);
            buffer_add(out, " ");
        }
        buffer_add(
            out,
            format_bare_amount(summary_recorded(analysis, side), analysis->selection.unit).text);
    }
}

/* Draws the text if all of it fits, and empties it. */
static bool draw_if_room(struct pen *pen, enum role role, struct buffer *text)
{
    bool fits = text_width(buffer_span(text)) <= pen_room(pen);
    if (fits)
        pen_say(pen, role, buffer_string(text));
    text->length = 0;
    return fits;
}

/* The result comes first, and the figures behind it as far as there is room. */
static void draw_comparison_row(const struct scene *scene, struct pen pen)
{
    const struct analysis *analysis = &scene->answer.analysis;
    struct costs total = analysis_total(analysis);
    double change = analysis_change(analysis, total);
    enum role role = change > 0 ? ROLE_GREW : ROLE_SHRANK;
    struct buffer text = {0};
    pen_take(&pen, 1);
    headline_append_within(&text, analysis, &scene->changes.list, pen_room(&pen));
    pen_say(&pen, noise_total_is_notable(analysis) ? role : ROLE_STRONG, buffer_string(&text));
    text.length = 0;
    append_totals(&text, analysis, true);
    if (!draw_if_room(&pen, ROLE_PLAIN, &text)) {
        append_totals(&text, analysis, false);
        draw_if_room(&pen, ROLE_PLAIN, &text);
    }
    if (scene->changes.list.count)
        buffer_printf(&text, BAR_SEPARATOR "%s",
                      format_counted(scene->changes.list.count, "change").text);
    draw_if_room(&pen, ROLE_PLAIN, &text);
    buffer_printf(&text, BAR_SEPARATOR "total %s%s", format_change(change, false).text,
                  analysis->comparison->noise.total == VERDICT_NOISE ? " noise" : "");
    draw_if_room(&pen, ROLE_DIM, &text);
    buffer_free(&text);
}

static void draw_heap_row(const struct analysis *analysis, struct pen pen)
{
    struct buffer text = {0};
    pen_take(&pen, 1);
    headline_append_within(&text, analysis, NULL, pen_room(&pen));
    pen_say(&pen, ROLE_STRONG, buffer_string(&text));
    buffer_free(&text);
}

static void draw_filters(const struct analysis *analysis, bool alone, struct pen *pen)
{
    struct buffer filters = {0};
    struct buffer kept = {0};
    summary_append_filters(&filters, analysis);
    if (filters.length) {
        buffer_printf(&kept, BAR_SEPARATOR "%s kept",
                      format_share(summary_kept_share(analysis)).text);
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

static void draw_trail_row(const struct browser *browser, const struct view_status *status,
                           struct pen pen)
{
    const struct analysis *analysis = &browser->scene.answer.analysis;
    pen_take(&pen, 1);
    draw_filters(analysis, !status->zoomed, &pen);
    if (!status->zoomed)
        return;
    struct buffer text = {0};
    buffer_printf(&text, "  %s of all ", format_share(analysis_share(analysis, status->zoom)).text);
    int width = text_width(buffer_span(&text));
    struct pen share = pen_take_end(&pen, pen_room(&pen) > 2 * width ? width : 0);
    pen_say(&share, ROLE_DIM, buffer_string(&text));
    text.length = 0;
    append_trail(browser, &text, pen_room(&pen));
    pen_say(&pen, ROLE_PLAIN, buffer_string(&text));
    buffer_free(&text);
}

void bars_append_matched(struct buffer *out, const struct scene *scene,
                         const struct view_status *status, int columns)
{
    const struct search *search = &scene->search.matches;
    const struct analysis *analysis = &scene->answer.analysis;
    if (*scene->search.error.text || search->function_count == 0) {
        buffer_add(out, *scene->search.error.text ? scene->search.error.text : "no match");
        return;
    }
    double share = analysis_share(analysis, scene->show.self ? search->self : search->total);
    buffer_printf(out, "%s%s of all", scene->show.self ? "self " : "", format_share(share).text);
    if (status->zoomed) {
        share = share_of(analysis_size(analysis, status->zoom_matched),
                         analysis_size(analysis, status->zoom));
        buffer_printf(out, BAR_SEPARATOR "%s of zoom", format_share(share).text);
    }
    size_t length = out->length;
    buffer_printf(out, BAR_SEPARATOR "%s", format_counted(search->function_count, "function").text);
    if (text_width(buffer_span(out)) > columns)
        out->length = length;
}

static void draw_search_row(const struct scene *scene, const struct view_status *status,
                            struct pen pen)
{
    struct buffer matched = {0};
    bars_append_matched(&matched, scene, status, pen_room(&pen) * 2 / 3);
    pen_say(&pen, ROLE_FOUND, " /");
    int most = MAX(pen_room(&pen) - text_width(buffer_span(&matched)) - 2, LEAST_PATTERN);
    struct pen pattern = pen_take(&pen, MIN(text_width(span_of(scene->show.search)), most));
    pen_say(&pattern, ROLE_FOUND, scene->show.search);
    pen_take(&pen, 2);
    pen_say(&pen, *scene->search.error.text ? ROLE_ERROR : ROLE_PLAIN, buffer_string(&matched));
    buffer_free(&matched);
}

void bars_draw_top(const struct browser *browser, const struct view_status *status,
                   struct canvas *canvas)
{
    struct region whole = {0, 0, canvas->width, canvas->height};
    int row = 0;
    bars_draw_title(browser, pen_in(canvas, whole, row++));
    if (has_result_row(browser) && browser->scene.answer.analysis.comparison)
        draw_comparison_row(&browser->scene, pen_in(canvas, whole, row++));
    else if (has_result_row(browser))
        draw_heap_row(&browser->scene.answer.analysis, pen_in(canvas, whole, row++));
    if (has_trail_row(browser))
        draw_trail_row(browser, status, pen_in(canvas, whole, row++));
    if (has_search_row(browser))
        draw_search_row(&browser->scene, status, pen_in(canvas, whole, row));
}
