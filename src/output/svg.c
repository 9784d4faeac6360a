/* The page of an SVG: all that surrounds the frames. */
#include <math.h>

#include "base/text.h"
#include "layout/build.h"
#include "layout/headline.h"
#include "output/svg.h"
#include "output/svg_page.h"
#include "output/xml.h"
#include "query/evidence/evidence.h"
#include "query/pattern.h"
#include "query/summary.h"

#define FONTS "Verdana, 'DejaVu Sans', sans-serif"
#define SEPARATOR " · "

/* In multiples of the font's size. */
#define TITLE_SIZE 1.4
#define BOLD_WIDTH 1.15
#define BUTTONS_WIDTH 16

/* In pixels: a thinner frame is a line, which is not worth a taller page. */
#define SEEN_WIDTH 3

/* Fewer rows are not worth leaving out. */
#define LEAST_CUT_ROWS 6U

static const struct {
    const char *name;
    struct rgb top;
    struct rgb bottom;
} backgrounds[] = {
    {"yellow", RGB(0xeeeeee), RGB(0xeeeeb0)}, {"blue", RGB(0xeeeeee), RGB(0xe0e0ff)},
    {"green", RGB(0xeef2ee), RGB(0xe0ffe0)},  {"grey", RGB(0xf8f8f8), RGB(0xe8e8e8)},
    {"gray", RGB(0xf8f8f8), RGB(0xe8e8e8)},
};

struct svg_options svg_defaults(void)
{
    return (struct svg_options){
        .width = 1200,
        .frame_height = 16,
        .font_size = 12,
        .font_width = 0.59,
        .min_width = 0.1,
        .factor = 1,
    };
}

static bool find_background(const char *name, struct rgb *top, struct rgb *bottom)
{
    for (size_t i = 0; i < COUNT_OF(backgrounds); i++) {
        if (strcmp(name, backgrounds[i].name) == 0) {
            *top = backgrounds[i].top;
            *bottom = backgrounds[i].bottom;
            return true;
        }
    }
    return name[0] == '#' && rgb_parse(span_of(name), top) && rgb_parse(span_of(name), bottom);
}

bool svg_is_background(const char *name)
{
    struct rgb top;
    struct rgb bottom;
    return find_background(name, &top, &bottom);
}

/* What goes on the page */

static void gather_graph(struct svg_page *page, struct graph *graph, struct zoom zoom, double least)
{
    const struct svg_options *options = page->options;
    struct layout layout = {0};
    uint32_t first = 0;
    uint32_t count = 0;
    zoom_members(graph, zoom, &first, &count);
    double size = 0;
    for (uint32_t i = 0; i < count; i++) {
        size += graph_at(graph, first + i)->size;
        costs_add(&page->matched, search_costs(&page->search, graph, first + i, page->show->self));
    }
    if (zoom.node != GRAPH_ROOT || zoom.count) {
        buffer_add(&page->zoom, zoom.node == GRAPH_ROOT ? "all" : "all › ");
        graph_append_stack(&page->zoom, graph, zoom.node, " › ");
        if (zoom.count)
            buffer_printf(&page->zoom, " › %s", format_counted(zoom.count, "narrow frame").text);
        page->span = size;
    }
    double width = (options->width - 2 * SVG_MARGIN) * (size > 0 ? size / page->span : 1);
    struct layout_rules rules = {
        .zoom = zoom,
        .width = width,
        .order = page->show->order,
        .fold_chains = page->show->chains == CHAINS_FOLD,
        .omit_narrow = true,
        .narrow = least * (options->width - 2 * SVG_MARGIN),
    };
    layout_build(&layout, graph, rules);
    flat_boxes_of_layout(&page->boxes, &layout, graph);
    layout_free(&layout);
}

static bool gather(struct svg_page *page, struct error *error)
{
    const struct svg_options *options = page->options;
    const struct analysis *analysis = page->analysis;
    const char *pattern = page->show->search;
    if (pattern && *pattern && !search_run(&page->search, analysis, pattern, error))
        return false;
    page->span = page->whole =
        fmax(analysis_size(analysis, analysis_total(analysis)), options->total);
    double least =
        options->min_width / (options->min_is_percent ? 100 : options->width - 2 * SVG_MARGIN);
    if (options->flame_chart) {
        page->matched = page->show->self ? page->search.self : page->search.total;
        flat_boxes_in_order(&page->boxes, analysis, least * page->span);
        return true;
    }
    struct graph graph;
    struct zoom zoom;
    bool found = presentation_graph(&graph, &zoom, analysis, page->show, error);
    if (found)
        gather_graph(page, &graph, zoom, least);
    graph_free(&graph);
    return found;
}

static uint32_t rows_to_show(const struct svg_page *page)
{
    double least = page->span * SEEN_WIDTH / (page->options->width - 2 * SVG_MARGIN);
    uint32_t rows = 1;
    for (size_t i = 0; i < page->boxes.count; i++) {
        const struct flat_box *box = &page->boxes.items[i];
        /* The row beyond shows that there is more. */
        if (box->whole.end - box->whole.start >= least || svg_is_matched(page, box))
            rows = MAX(rows, box->row + 2);
    }
    bool cuts = !page->options->min_is_given && rows + LEAST_CUT_ROWS <= page->boxes.rows;
    return cuts ? rows : page->boxes.rows;
}

/* Words */

static const char *title_of(const struct svg_page *page)
{
    if (page->options->title && *page->options->title)
        return page->options->title;
    if (page->options->flame_chart)
        return "Flame Chart";
    if (page->analysis->comparison)
        return page->show->inverted ? "Differential Icicle Graph" : "Differential Flame Graph";
    return page->show->inverted ? "Icicle Graph" : "Flame Graph";
}

static void append_profile(struct buffer *out, const struct svg_page *page)
{
    const struct analysis *analysis = page->analysis;
    struct costs total = analysis_total(analysis);
    if (headline_exists(analysis)) {
        struct buffer text = {0};
        headline_append(&text, analysis);
        buffer_replace(&text, '\n', ' ');
        buffer_printf(out, "%s\n", buffer_string(&text));
        buffer_free(&text);
    }
    if (*analysis->selection.event)
        buffer_printf(out, "%s" SEPARATOR, analysis->selection.event);
    buffer_add(out, "total ");
    if (analysis->selection.intervals)
        buffer_add(out, summary_amount(analysis, analysis_size(analysis, total)).text);
    else
        svg_append_amount(out, page, analysis_size(analysis, total));
    if (analysis->scale.counted && !analysis->selection.intervals && *analysis->selection.unit &&
        !span_is(span_of(analysis->selection.unit), UNIT_SAMPLES))
        buffer_printf(out, " in %s", format_counted(total.side[SIDE_MAIN].samples, "sample").text);
    if (analysis->selection.duration[SIDE_MAIN] > 0)
        buffer_printf(
            out, SEPARATOR "over %s",
            format_amount((double)analysis->selection.duration[SIDE_MAIN], UNIT_NANOSECONDS).text);
}

static void append_comparison(struct buffer *out, const struct svg_page *page)
{
    const struct analysis *analysis = page->analysis;
    struct buffer text = {0};
    headline_append(&text, analysis);
    buffer_add(&text, SEPARATOR);
    if (*analysis->selection.event)
        buffer_printf(&text, "%s" SEPARATOR, analysis->selection.event);
    for (enum side side = SIDES; side-- > 0;) {
        buffer_add(&text, side == SIDE_BASE ? "before " : SEPARATOR "after ");
        summary_append_side(&text, analysis, side);
        buffer_add(&text, ": ");
        svg_append_amount(&text, page, summary_recorded(analysis, side));
    }
    buffer_replace(&text, '\n', ' ');
    buffer_printf(out, "%s\n", buffer_string(&text));
    summary_append_verdict(out, analysis, SEPARATOR);
    buffer_add(out, SEPARATOR "widths are before plus after");
    buffer_free(&text);
}

static bool has_folds(const struct flat_boxes *boxes)
{
    for (size_t i = 0; i < boxes->count; i++) {
        if (boxes->items[i].folded || boxes->items[i].repeats > 1)
            return true;
    }
    return false;
}

/* Appends the lines that let the picture explain itself. */
static void append_captions(struct buffer *out, const struct svg_page *page)
{
    const struct analysis *analysis = page->analysis;
    (analysis->comparison ? append_comparison : append_profile)(out, page);
    buffer_add(out, analysis->shape.reversed ? SEPARATOR "bottom-up" : "");
    if (page->whole > analysis_size(analysis, analysis_total(analysis))) {
        buffer_add(out, SEPARATOR "shares are of ");
        svg_append_amount(out, page, page->whole);
    }
    buffer_add(out, page->options->flame_chart ? SEPARATOR "in input order" : "");
    buffer_add(out, has_folds(&page->boxes) ? SEPARATOR "chains and recursion folded" : "");
    if (page->show->self && !page->options->flame_chart)
        buffer_printf(out, SEPARATOR "%s",
                      analysis->comparison ? "changes in self weight" : "self weight is lit");
    buffer_add(out, analysis->selection.recording.stacks.estimated ? SEPARATOR
                        "stacks are estimates"
                                                                   : "");
    if (page->rows < page->boxes.rows)
        buffer_printf(out, SEPARATOR "zoom in for %u more rows of thin frames",
                      page->boxes.rows - page->rows);

    struct buffer filters = {0};
    summary_append_filters(&filters, analysis);
    if (costs_any(analysis->ledger.omitted[OMIT_IDLE])) {
        buffer_separate(&filters, ", ");
        buffer_printf(
            &filters, "idle %s hidden",
            format_brief_share(summary_share(analysis, analysis->ledger.omitted[OMIT_IDLE])).text);
    }
    buffer_replace(&filters, '\n', ' ');
    if (filters.length)
        buffer_printf(out, "\nFilters: %s" SEPARATOR "%s kept", buffer_string(&filters),
                      format_share(summary_kept_share(analysis)).text);
    buffer_free(&filters);
}

static int page_columns(const struct svg_page *page, double scale)
{
    return MAX(svg_columns(page, (page->options->width - 2 * SVG_MARGIN) / scale), 1);
}

/* Takes a line off `rest`, breaking between two facts where it can. */
static struct span wrap_facts(struct span *rest, int columns)
{
    struct span fitting = text_head(*rest, columns);
    for (size_t end = fitting.length; end > 0 && fitting.length < rest->length; end--) {
        struct span after = span_from(*rest, end);
        if (span_drop_prefix(&after, SEPARATOR)) {
            *rest = after;
            return span_head(fitting, end);
        }
    }
    return text_wrap(rest, columns);
}

/* Elements */

static void append_zoom_caption(struct buffer *out, const struct svg_page *page)
{
    struct span trail = buffer_span(&page->zoom);
    struct span shown = text_tail(trail, MAX(page_columns(page, 1) - 28, 10));
    buffer_add(out, shown.length < trail.length ? "\nZoom: …" : "\nZoom: ");
    buffer_append(out, shown);
    buffer_printf(out, SEPARATOR "%s of all", format_share(share_of(page->span, page->whole)).text);
}

static void append_matched(struct buffer *out, const struct svg_page *page)
{
    const struct analysis *analysis = page->analysis;
    if (!page->search.active)
        return;
    struct costs all = page->show->self ? page->search.self : page->search.total;
    buffer_add(out, page->show->self ? "Matched self: " : "Matched: ");
    if (page->zoom.length)
        buffer_printf(out, "%.2f%% of zoom, ",
                      100 * share_of(analysis_size(analysis, page->matched), page->span));
    buffer_printf(out, "%.2f%%%s for /%s/",
                  100 * share_of(analysis_size(analysis, all), page->whole),
                  page->zoom.length ? " of all" : "", page->show->search);
}

/* Centres `text` in as many lines under `y` as it needs, and returns the last. */
static double append_centred(struct buffer *out, const struct svg_page *page, double y,
                             const char *attributes, double scale, struct span text)
{
    const struct svg_options *options = page->options;
    buffer_printf(out, "<text %s text-anchor=\"middle\" font-size=\"%g\"", attributes,
                  options->font_size * scale);
    int columns = page_columns(page, scale > 1 ? scale * BOLD_WIDTH : scale);
    bool first = true;
    do {
        y += options->font_size * scale * SVG_LINE;
        buffer_printf(out, "%s x=\"%.1f\" y=\"%.1f\">", first ? "" : " <tspan",
                      options->width / 2.0, y);
        xml_append(out, wrap_facts(&text, columns));
        buffer_add(out, first ? "" : "</tspan>");
        first = false;
    } while (text.length);
    buffer_add(out, "</text>\n");
    return y;
}

/*
 * The script fills these in, so that a picture without it shows no dead buttons. They flank the
 * title if there is room, and else take the line under `y`. Returns the last line in use.
 */
static double append_buttons(struct buffer *out, const struct svg_page *page, double y)
{
    const struct svg_options *options = page->options;
    double title = svg_text_width(page, span_of(title_of(page))) * TITLE_SIZE * BOLD_WIDTH;
    double line = options->font_size * TITLE_SIZE * SVG_LINE;
    if (title + 2 * (BUTTONS_WIDTH * options->font_size + SVG_MARGIN) > options->width)
        line = y += options->font_size * SVG_LINE;
    svg_append_text(out, "id=\"unzoom\" class=\"button\"", SVG_MARGIN, line, SPAN(""));
    svg_append_text(out, "id=\"buttons\" text-anchor=\"end\"", options->width - SVG_MARGIN, line,
                    SPAN(""));
    return y;
}

/* Returns the height that it takes. */
static double append_heading(struct buffer *out, const struct svg_page *page)
{
    const struct svg_options *options = page->options;
    double y = append_centred(out, page, 0, "id=\"title\" font-weight=\"bold\"", TITLE_SIZE,
                              span_of(title_of(page)));
    if (options->subtitle && *options->subtitle)
        y = append_centred(out, page, y, "id=\"subtitle\"", 1, span_of(options->subtitle));

    struct buffer text = {0};
    append_captions(&text, page);
    if (page->zoom.length)
        append_zoom_caption(&text, page);
    for (struct span lines = buffer_span(&text); lines.length;)
        y = append_centred(out, page, y, "class=\"caption\" opacity=\"0.75\"", 1,
                           span_take_line(&lines));
    text.length = 0;
    evidence_append_worst(&text, page->analysis, "Warning: ");
    if (text.length)
        y = append_centred(out, page, y, "id=\"warning\" fill=\"#d75f00\"", 1, buffer_span(&text));
    y = append_buttons(out, page, y);
    text.length = 0;
    append_matched(&text, page);
    y = append_centred(out, page, y, "id=\"matched\"", 1, buffer_span(&text));
    buffer_free(&text);
    return ceil(y + options->font_size * 0.75);
}

/* Returns the height of the page. */
static double append_footing(struct buffer *out, const struct svg_page *page)
{
    const struct svg_options *options = page->options;
    double line = options->font_size * SVG_LINE;
    double y = page->top + (double)page->rows * options->frame_height + line;
    svg_append_text(out, "id=\"details\"", SVG_MARGIN, y, SPAN(""));
    return ceil(svg_append_legend(out, page, y + line) + options->font_size);
}

/* Returns whether it is dark. */
static bool append_background(struct buffer *out, const struct svg_page *page)
{
    struct rgb top = RGB(0xffffff);
    struct rgb bottom = top;
    if (page->options->background)
        find_background(page->options->background, &top, &bottom);
    buffer_printf(
        out,
        "<defs><linearGradient id=\"paper\" x2=\"0\" y2=\"1\">"
        "<stop offset=\"5%%\" stop-color=\"#%02x%02x%02x\"/>"
        "<stop offset=\"95%%\" stop-color=\"#%02x%02x%02x\"/></linearGradient></defs>\n"
        "<rect id=\"background\" width=\"100%%\" height=\"100%%\" fill=\"url(#paper)\"/>\n",
        top.red, top.green, top.blue, bottom.red, bottom.green, bottom.blue);
    return rgb_is_dark(top);
}

/* What the script needs to know travels in attributes, so that no user's text is ever code. */
static void append_frames_start(struct buffer *out, const struct svg_page *page)
{
    const struct svg_options *options = page->options;
    buffer_printf(out, "<g id=\"frames\" fill=\"#000\" data-margin=\"%d\"", SVG_MARGIN);
    buffer_printf(out, " data-whole=\"%.15g\" data-span=\"%.15g\"", page->whole, page->span);
    xml_attribute(out, "data-nametype",
                  span_of(options->name_type ? options->name_type : "Function:"));
    buffer_printf(out, " data-amounts=\"%d\"", page->analysis->comparison ? SIDES : 1);
    xml_attribute(out, "data-countname", span_of(options->count_name));
    if (page->rows < page->boxes.rows)
        buffer_printf(out, " data-rows=\"%u\" data-row-height=\"%d\" data-seen=\"%d\"", page->rows,
                      options->frame_height, SEEN_WIDTH);
    buffer_add(out, page->zoom.length ? " data-zoomed=\"\"" : "");
    if (page->search.active) {
        xml_attribute(out, "data-search", span_of(page->show->search));
        buffer_add(out, pattern_is_lower_case(page->show->search) ? " data-caseless=\"\"" : "");
    }
    buffer_add(out, ">\n");
}

static void write_page(struct sink *sink, struct svg_page *page)
{
    const struct svg_options *options = page->options;
    struct buffer body = {0};
    struct buffer words = {0};
    bool dark = append_background(&body, page);
    page->top = append_heading(&body, page);
    double height = append_footing(&body, page);
    append_frames_start(&body, page);

    xml_attribute(&words, "font-family", span_of(options->font ? options->font : FONTS));
    buffer_printf(&words, " font-size=\"%g\" fill=\"%s\">\n", options->font_size,
                  dark ? "#eee" : "#222");
    if (options->notes) {
        buffer_add(&words, "<desc id=\"notes\">");
        xml_append(&words, span_of(options->notes));
        buffer_add(&words, "</desc>\n");
    }
    sink_printf(sink,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" version=\"1.1\" width=\"%d\" "
                "height=\"%.0f\" viewBox=\"0 0 %d %.0f\"%s<style>\n%s</style>\n",
                options->width, height, options->width, height, buffer_string(&words), svg_style);
    sink_write(sink, buffer_span(&body));
    svg_write_frames(sink, page);
    sink_printf(sink, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", svg_script);
    sink_flush(sink);
    buffer_free(&body);
    buffer_free(&words);
}

bool svg_write(struct sink *sink, const struct analysis *analysis, const struct presentation *show,
               const struct svg_options *options, struct error *error)
{
    struct svg_page page = {.analysis = analysis, .show = show, .options = options};
    palette_init(&page.palette, analysis, show->colors, NULL);
    page.palette.negate = options->negate;
    bool ok = gather(&page, error);
    if (ok) {
        page.rows = rows_to_show(&page);
        write_page(sink, &page);
    }
    search_free(&page.search);
    flat_boxes_free(&page.boxes);
    buffer_free(&page.zoom);
    return ok;
}
