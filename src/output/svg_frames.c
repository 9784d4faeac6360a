/* The frames of an SVG: each a <g> with a <title>, a <rect> and a <text>. */
#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "layout/classic.h"
#include "layout/shorten.h"
#include "model/symbol.h"
#include "output/svg_page.h"
#include "output/xml.h"

#define UNLIT ((struct rgb){226, 226, 226})

enum {
    LABEL_INDENT = 3,
    LEAST_LABEL = 3,
};

struct writer {
    struct svg_page *page;
    struct buffer out;
    struct buffer text;
    struct buffer previous;
    uint32_t waker_row; /* where the "--" of an off-wake stack is, or NO_ID */
};

void svg_append_color(struct buffer *out, struct rgb color)
{
    buffer_printf(out, "rgb(%d,%d,%d)", color.red, color.green, color.blue);
}

void svg_append_amount(struct buffer *out, const struct svg_page *page, double amount)
{
    const struct analysis *analysis = page->analysis;
    const char *word = page->options->count_name;
    amount *= page->options->factor;
    if (!word && *analysis->unit && !span_is(span_of(analysis->unit), UNIT_SAMPLES)) {
        buffer_add(out, format_amount(amount, analysis->unit).text);
        return;
    }
    if (!word)
        word = *analysis->unit || analysis->counted ? UNIT_SAMPLES : "units";
    bool whole = amount == floor(amount) || amount >= 1000;
    buffer_printf(out, "%s %s",
                  whole && amount <= (double)MAX_WEIGHT ? format_count((uint64_t)round(amount)).text
                                                        : format_bare_amount(amount, "").text,
                  word);
}

static struct span name_of(const struct svg_page *page, const struct brick *brick)
{
    return frames_name(analysis_frames(page->analysis), brick->frame);
}

static void append_figures(struct buffer *out, const struct svg_page *page,
                           const struct brick *brick)
{
    const struct analysis *analysis = page->analysis;
    double size = analysis_size(analysis, brick->total);
    svg_append_amount(out, page, size);
    if (brick->row == 0 && size == page->whole)
        buffer_add(out, ", 100%");
    else
        buffer_printf(out, ", %.2f%%", 100 * share_of(size, page->whole));
    if (analysis->counted && *analysis->unit && !span_is(span_of(analysis->unit), UNIT_SAMPLES))
        buffer_printf(out, ", %s",
                      format_counted(brick->total.side[SIDE_MAIN].samples, "sample").text);
    if (page->show->self)
        buffer_printf(out, ", self %.2f%%",
                      100 * share_of(analysis_size(analysis, brick->self), page->whole));
}

static void append_title(struct writer *writer, const struct brick *brick)
{
    struct buffer *text = &writer->text;
    buffer_set(text, symbol_unmarked(name_of(writer->page, brick)));
    buffer_add(text, " (");
    append_figures(text, writer->page, brick);
    if (brick->repeats > 1)
        buffer_printf(text, ", recurses %u deep", brick->repeats);
    if (brick->folded)
        buffer_printf(text, ", after %s", format_counted(brick->folded, "folded frame").text);
    buffer_add(&writer->out, "<title>");
    xml_append(&writer->out, buffer_span(text));
    buffer_add(&writer->out, ")</title>");
}

static struct rgb color_of(struct writer *writer, const struct brick *brick)
{
    struct svg_page *page = writer->page;
    struct span name = name_of(page, brick);
    if (writer->waker_row != NO_ID && brick->row <= writer->waker_row)
        writer->waker_row = NO_ID;
    if (writer->waker_row == NO_ID && span_is(name, "--"))
        writer->waker_row = brick->row;
    if (page->options->random)
        page->palette.seed = hash_pair(page->palette.seed, (uint64_t)clock_ms());

    struct rgb color =
        palette_color(&page->palette, brick->frame, page->show->self ? brick->self : brick->total,
                      page->show->self ? MEASURE_SELF : MEASURE_TOTAL);
    if (page->analysis->comparing || span_is(name, "--") || span_is(name, "-"))
        return color;
    if (page->palette.scheme == SCHEME_CHAIN && writer->waker_row != NO_ID)
        color = classic_color(SCHEME_CHAIN, name, KIND_WAKER, page->palette.seed);
    return page->options->map ? palette_map_color(page->options->map, name, color) : color;
}

/* Edges are rounded, never widths, so that neighbours meet. */
static double x_of(const struct svg_page *page, double size)
{
    return round(100 * (SVG_MARGIN +
                        share_of(size, page->span) * (page->options->width - 2 * SVG_MARGIN))) /
           100;
}

static double y_of(const struct svg_page *page, const struct brick *brick)
{
    uint32_t row = page->show->inverted ? brick->row : page->bricks.rows - 1 - brick->row;
    return page->top + (double)row * page->options->frame_height;
}

/* Leaves the element open for more attributes. */
static void open_rect(struct writer *writer, const struct brick *brick, struct extent extent,
                      struct rgb color, bool matched)
{
    const struct svg_page *page = writer->page;
    struct buffer *out = &writer->out;
    double x = x_of(page, extent.start);
    buffer_printf(out, "<rect x=\"%.2f\" y=\"%.0f\" width=\"%.2f\" height=\"%d\" fill=\"%s", x,
                  y_of(page, brick), x_of(page, extent.end) - x,
                  MAX(page->options->frame_height - 1, 1),
                  matched ? SVG_MATCH_COLOR "\" data-fill=\"" : "");
    svg_append_color(out, color);
    buffer_printf(out, "\" rx=\"2\" data-at=\"%.15g %.15g\"", extent.start, extent.end);
}

/* The shorter forms of a name, from which the script picks after a zoom. */
static void append_forms(struct writer *writer, const struct brick *brick)
{
    struct span name = symbol_unmarked(name_of(writer->page, brick));
    size_t count = 0;
    buffer_set(&writer->previous, name);
    for (enum shortening step = SHORT_NO_TEMPLATES; step < SHORT_CUT; step++) {
        writer->text.length = 0;
        shorten_to(&writer->text, name, step);
        if (span_equal(buffer_span(&writer->text), buffer_span(&writer->previous)))
            continue;
        buffer_add(&writer->out, count++ ? ";" : " data-short=\"");
        xml_append(&writer->out, buffer_span(&writer->text));
        buffer_set(&writer->previous, buffer_span(&writer->text));
    }
    buffer_add(&writer->out, count ? "\"" : "");
}

static void append_label(struct writer *writer, const struct brick *brick, bool on_dark)
{
    const struct svg_page *page = writer->page;
    const struct svg_options *options = page->options;
    double x = x_of(page, brick->whole.start);
    double room = (x_of(page, brick->whole.end) - x - LABEL_INDENT) /
                  (options->font_size * options->font_width);
    buffer_printf(&writer->out, "<text x=\"%.2f\" y=\"%.1f\"%s", x + LABEL_INDENT,
                  y_of(page, brick) + (options->frame_height - 1 + options->font_size * 0.7) / 2,
                  on_dark ? " fill=\"#fff\"" : "");
    bool is_process =
        frames_at(analysis_frames(page->analysis), brick->frame)->kind == KIND_PROCESS;
    if (!is_process)
        append_forms(writer, brick);
    writer->text.length = 0;
    int columns = room >= LEAST_LABEL ? (int)fmin(room, 100000) : 0;
    if (is_process)
        text_append_cut(&writer->text, name_of(page, brick), columns);
    else
        shorten(&writer->text, name_of(page, brick), columns);
    buffer_add(&writer->out, ">");
    xml_append(&writer->out, buffer_span(&writer->text));
    buffer_add(&writer->out, "</text>");
}

static void append_frame(struct writer *writer, const struct brick *brick)
{
    const struct svg_page *page = writer->page;
    struct buffer *out = &writer->out;
    struct rgb color = color_of(writer, brick);
    bool matched = search_matches(&page->search,
                                  frames_at(analysis_frames(page->analysis), brick->frame)->name);
    bool all_own = brick->own.start == brick->whole.start && brick->own.end == brick->whole.end;
    bool two_parts =
        page->show->self && !page->options->flame_chart && !all_own && !page->analysis->comparing;

    buffer_add(out, "<g>");
    append_title(writer, brick);
    open_rect(writer, brick, brick->whole, two_parts ? UNLIT : color, matched);
    if (page->show->self)
        buffer_printf(out, " data-self=\"%.15g\"", analysis_size(page->analysis, brick->self));
    if (brick->omitted > 0)
        buffer_printf(out, " data-omitted=\"%.15g\"", brick->omitted);
    buffer_add(out, "/>");
    if (two_parts && brick->own.start < brick->own.end) {
        open_rect(writer, brick, brick->own, color, false);
        buffer_add(out, "/>");
    }
    append_label(writer, brick, !two_parts && rgb_is_dark(color));
    buffer_add(out, "</g>\n");
}

void svg_write_frames(struct sink *sink, struct svg_page *page)
{
    struct writer writer = {.page = page, .waker_row = NO_ID};
    for (size_t i = 0; i < page->bricks.count && sink_ok(sink); i++) {
        writer.out.length = 0;
        append_frame(&writer, &page->bricks.items[i]);
        sink_write(sink, buffer_span(&writer.out));
    }
    buffer_free(&writer.out);
    buffer_free(&writer.text);
    buffer_free(&writer.previous);
}
