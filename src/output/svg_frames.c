/* The frames of an SVG: each a <g> with a <title>, a <rect> and a <text>. */
#include <math.h>

#include "base/system/clock.h"
#include "layout/shorten.h"
#include "model/symbol.h"
#include "output/svg_page.h"
#include "output/xml.h"
#include "query/compare/noise.h"
#include "query/summary.h"
#include "render/classic.h"

/* The script knows these too. */
#define UNLIT ((struct rgb){226, 226, 226})
#define MATCH ((struct rgb){230, 0, 230})
#define UNLIT_MATCH ((struct rgb){245, 190, 245})
#define LABEL_INDENT 3
#define NOTE_INDENT 7

#define LEAST_NOTED_SHARE 0.01

struct writer {
    struct svg_page *page;
    struct buffer out;
    struct buffer text;
    struct forms forms;
    struct buffer note;
    ARRAY(double) shares; /* by row: those of the frame being written and of its callers */
    uint32_t waker_row;   /* where the "--" of an off-wake stack is, or NO_ID */
};

/* Frames come by the ten thousand, so their numbers do without printf. */
static void append_number(struct buffer *out, const char *before, struct number number)
{
    buffer_add(out, before);
    buffer_add(out, number.text);
}

void svg_append_color(struct buffer *out, struct rgb color)
{
    append_number(out, "rgb(", format_decimal(color.red, 0));
    append_number(out, ",", format_decimal(color.green, 0));
    append_number(out, ",", format_decimal(color.blue, 0));
    buffer_add(out, ")");
}

void svg_append_amount(struct buffer *out, const struct svg_page *page, double amount)
{
    const struct analysis *analysis = page->analysis;
    const char *word = page->options->count_name;
    amount *= page->options->factor;
    if (!word && *analysis->selection.unit &&
        !span_is(span_of(analysis->selection.unit), UNIT_SAMPLES)) {
        buffer_add(out, format_amount(amount, analysis->selection.unit).text);
        return;
    }
    if (!word)
        word = *analysis->selection.unit || analysis->scale.counted ? UNIT_SAMPLES : "units";
    bool whole = amount == floor(amount) || amount >= 1000;
    append_number(out, "",
                  whole && amount <= (double)MAX_WEIGHT ? format_count((uint64_t)round(amount))
                                                        : format_bare_amount(amount, ""));
    buffer_add(out, " ");
    buffer_add(out, word);
}

static struct span name_of(const struct svg_page *page, const struct flat_box *box)
{
    return frames_name(analysis_frames(page->analysis), box->frame);
}

static void append_figures(struct buffer *out, const struct svg_page *page,
                           const struct flat_box *box)
{
    const struct analysis *analysis = page->analysis;
    double size = analysis_size(analysis, box->total);
    svg_append_amount(out, page, size);
    bool is_whole = box->row == 0 && size == page->whole;
    append_number(out, ", ",
                  is_whole ? format_count(100)
                           : format_fixed(100 * share_of(size, page->whole), 2));
    buffer_add(out, "%");
    if (analysis->scale.counted && *analysis->selection.unit &&
        !span_is(span_of(analysis->selection.unit), UNIT_SAMPLES))
        buffer_printf(out, ", %s",
                      format_counted(box->total.side[SIDE_MAIN].samples, "sample").text);
    if (page->show->self)
        buffer_printf(out, ", self %.2f%%",
                      100 * share_of(analysis_size(analysis, box->self), page->whole));
}

static enum measure measure_of(const struct svg_page *page)
{
    return page->show->self ? MEASURE_SELF : MEASURE_TOTAL;
}

static struct costs measured(const struct svg_page *page, const struct flat_box *box)
{
    return page->show->self ? box->self : box->total;
}

static uint32_t name_id_of(const struct svg_page *page, const struct flat_box *box)
{
    return frames_at(analysis_frames(page->analysis), box->frame)->name;
}

/* The level of a frame's change; 0 for noise, and where nothing is compared. */
static int change_of(const struct svg_page *page, const struct flat_box *box)
{
    if (!page->analysis->comparison)
        return 0;
    return palette_change(&page->palette, name_id_of(page, box), measured(page, box),
                          measure_of(page));
}

/* The count's name appears once for each side, which the script is told by data-amounts. */
static void append_change(struct buffer *out, const struct svg_page *page,
                          const struct flat_box *box)
{
    const struct analysis *analysis = page->analysis;
    struct costs costs = measured(page, box);
    double before = analysis_amount(analysis, costs, SIDE_BASE);
    double after = analysis_amount(analysis, costs, SIDE_MAIN);
    buffer_add(out, page->show->self ? "self before " : "before ");
    svg_append_amount(out, page, before);
    buffer_add(out, ", after ");
    svg_append_amount(out, page, after);
    buffer_printf(
        out, ", %s",
        format_difference((after - before) * page->options->factor,
                          page->options->count_name ? UNIT_UNSTATED : analysis->selection.unit)
            .text);
    if (*summary_ratio(analysis, costs).text)
        buffer_printf(out, ", %s", summary_ratio(analysis, costs).text);
    enum verdict verdict =
        noise_judge_frame(analysis, costs, name_id_of(page, box), measure_of(page));
    buffer_printf(out, ", %s of the base, %s%s",
                  format_change(analysis_change(analysis, costs), false).text,
                  verdict == VERDICT_UNKNOWN ? "noise " : "", verdict_name(verdict));
}

static void append_title(struct writer *writer, const struct flat_box *box)
{
    struct buffer *text = &writer->text;
    buffer_set(text, symbol_unmarked(name_of(writer->page, box)));
    buffer_add(text, " (");
    (writer->page->analysis->comparison ? append_change : append_figures)(text, writer->page, box);
    if (box->repeats > 1)
        buffer_printf(text, ", recurses %u deep", box->repeats);
    if (box->folded)
        buffer_printf(text, ", after %s", format_counted(box->folded, "folded frame").text);
    buffer_add(&writer->out, "<title>");
    xml_append(&writer->out, buffer_span(text));
    buffer_add(&writer->out, ")</title>");
}

static struct rgb color_of(struct writer *writer, const struct flat_box *box)
{
    struct svg_page *page = writer->page;
    struct span name = name_of(page, box);
    if (writer->waker_row != NO_ID && box->row <= writer->waker_row)
        writer->waker_row = NO_ID;
    if (writer->waker_row == NO_ID && span_is(name, "--"))
        writer->waker_row = box->row;
    if (page->options->random)
        page->palette.seed = hash_pair(page->palette.seed, (uint64_t)clock_ms());

    struct rgb color =
        palette_color(&page->palette, box->frame, measured(page, box), measure_of(page));
    if (palette_shows_states(&page->palette) && box->state[measure_of(page)])
        color = state_color(box->state[measure_of(page)]);
    if (page->analysis->comparison || span_is(name, "--") || span_is(name, "-"))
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

static double y_of(const struct svg_page *page, const struct flat_box *box)
{
    double row = page->show->inverted ? box->row : (double)page->rows - 1 - box->row;
    return page->top + row * page->options->frame_height;
}

/* `match` is the colour that a search gives it, or NULL. Leaves the element open. */
static void open_rect(struct writer *writer, const struct flat_box *box, struct extent extent,
                      struct rgb color, const struct rgb *match)
{
    const struct svg_page *page = writer->page;
    struct buffer *out = &writer->out;
    double x = x_of(page, extent.start);
    append_number(out, "<rect x=\"", format_fixed(x, 2));
    append_number(out, "\" y=\"", format_fixed(y_of(page, box), 0));
    append_number(out, "\" width=\"", format_fixed(x_of(page, extent.end) - x, 2));
    append_number(out, "\" height=\"", format_fixed(MAX(page->options->frame_height - 1, 1), 0));
    buffer_add(out, "\" fill=\"");
    if (match) {
        svg_append_color(out, *match);
        buffer_add(out, "\" data-fill=\"");
    }
    svg_append_color(out, color);
    append_number(out, "\" rx=\"2\" data-at=\"", format_real(extent.start));
    append_number(out, " ", format_real(extent.end));
    buffer_add(out, "\"");
}

/* The frame that is `distance` before the box's own in its folded chain. */
static uint32_t chain_frame(const struct svg_page *page, const struct flat_box *box,
                            uint32_t distance)
{
    return distance ? page->boxes.folded_frames.items[box->first_folded + distance - 1]
                    : box->frame;
}

bool svg_is_matched(const struct svg_page *page, const struct flat_box *box)
{
    const struct frames *frames = analysis_frames(page->analysis);
    for (uint32_t i = 0; i <= box->folded; i++) {
        if (search_matches(&page->search, frames_at(frames, chain_frame(page, box, i))->name))
            return true;
    }
    return false;
}

/* What the script needs for a search: the weights and the names that have no frame. */
static void append_unseen(struct buffer *out, const struct svg_page *page,
                          const struct flat_box *box)
{
    const struct frames *frames = analysis_frames(page->analysis);
    if (page->show->self)
        xml_attribute(out, "data-self",
                      span_of(format_real(analysis_size(page->analysis, box->self)).text));
    if (box->omitted > 0)
        xml_attribute(out, "data-omitted", span_of(format_real(box->omitted).text));
    for (uint32_t i = box->folded; i > 0; i--) {
        buffer_add(out, i == box->folded ? " data-folded=\"" : ";");
        xml_append(out, symbol_unmarked(frames_name(frames, chain_frame(page, box, i))));
    }
    buffer_add(out, box->folded ? "\"" : "");
}

/* The shorter forms of a name, from which the script picks after a zoom. */
static void append_forms(struct writer *writer, const struct flat_box *box)
{
    struct forms *forms = &writer->forms;
    size_t count = 0;
    forms_begin(forms, name_of(writer->page, box));
    if (forms->tidied)
        xml_attribute(&writer->out, "data-tidy", forms->text);
    buffer_set(&writer->text, forms->text);
    while (forms_next(forms)) {
        if (forms->step < SHORT_NO_TEMPLATES || span_equal(forms->text, buffer_span(&writer->text)))
            continue;
        buffer_add(&writer->out, count++ ? ";" : " data-short=\"");
        xml_append(&writer->out, forms->text);
        buffer_set(&writer->text, forms->text);
    }
    buffer_add(&writer->out, count ? "\"" : "");
}

/* The note stands at a frame's right end. It repeats no share that the caller's shows. */
static void set_note(struct writer *writer, const struct flat_box *box)
{
    const struct svg_page *page = writer->page;
    struct buffer *note = &writer->note;
    bool self = page->show->self;
    double share =
        share_of(analysis_size(page->analysis, self ? box->self : box->total), page->whole);
    writer->shares.count = box->row;
    bool is_news =
        share >= LEAST_NOTED_SHARE && (self || box->row == 0 ||
                                       strcmp(format_brief_share(ARRAY_LAST(writer->shares)).text,
                                              format_brief_share(share).text) != 0);
    ARRAY_PUSH(writer->shares, share);

    note->length = 0;
    if (box->repeats > 1)
        buffer_printf(note, "×%u", box->repeats);
    else if (box->folded)
        buffer_printf(note, "+%u folded", box->folded);
    if (change_of(page, box)) {
        buffer_separate(note, ", ");
        buffer_add(note,
                   summary_brief_change(page->analysis, measured(page, box), box->total).text);
    } else if (is_news && !page->analysis->comparison) {
        buffer_separate(note, ", ");
        buffer_add(note, format_brief_share(share).text);
    }
}

/* Stands before a label, so that a change shows without colour. */
static struct span mark_of(const struct svg_page *page, const struct flat_box *box)
{
    int level = change_of(page, box);
    if (level == 0)
        return SPAN("");
    return level > 0 ? SPAN("+") : SPAN("-");
}

static void append_label(struct writer *writer, const struct flat_box *box, bool on_dark)
{
    const struct svg_page *page = writer->page;
    const struct svg_options *options = page->options;
    struct buffer *out = &writer->out;
    struct span note = buffer_span(&writer->note);
    double left = x_of(page, box->whole.start) + LABEL_INDENT;
    double right = x_of(page, box->whole.end);
    double y = y_of(page, box) + (options->frame_height - 1 + options->font_size * 0.7) / 2;
    const char *ink = on_dark ? " fill=\"#fff\"" : "";
    append_number(out, "<text x=\"", format_fixed(left, 2));
    append_number(out, "\" y=\"", format_fixed(y, 1));
    buffer_add(out, "\"");
    buffer_add(out, ink);
    if (frames_at(analysis_frames(page->analysis), box->frame)->kind != KIND_PROCESS)
        append_forms(writer, box);
    if (note.length)
        xml_attribute(out, "data-note", note);
    struct span mark = mark_of(page, box);
    if (mark.length)
        xml_attribute(out, "data-mark", mark);
    double room = right - left - 1 - svg_text_width(page, mark);
    svg_fit_name(&writer->text, page, box->frame, room);
    buffer_splice(&writer->text, 0, 0, room >= 0 ? mark : SPAN(""));
    buffer_add(out, ">");
    xml_append(out, buffer_span(&writer->text));
    buffer_add(out, "</text>");

    double spare = right - NOTE_INDENT - left - svg_text_width(page, buffer_span(&writer->text));
    if (!note.length || !writer->text.length ||
        spare < svg_text_width(page, note) + options->font_size / 2)
        return;
    buffer_printf(out, "<text class=\"note\" text-anchor=\"end\" x=\"%.2f\" y=\"%.1f\"%s>",
                  right - NOTE_INDENT, y, ink);
    xml_append(out, note);
    buffer_add(out, "</text>");
}

static void append_frame(struct writer *writer, const struct flat_box *box)
{
    const struct svg_page *page = writer->page;
    struct buffer *out = &writer->out;
    struct rgb color = color_of(writer, box);
    bool matched = svg_is_matched(page, box);
    bool all_own = box->own.start == box->whole.start && box->own.end == box->whole.end;
    bool two_parts =
        page->show->self && !page->options->flame_chart && !all_own && !page->analysis->comparison;
    struct rgb match = two_parts ? UNLIT_MATCH : MATCH;

    buffer_add(out, box->row < page->rows ? "<g>" : "<g class=\"hidden\">");
    append_title(writer, box);
    open_rect(writer, box, box->whole, two_parts ? UNLIT : color, matched ? &match : NULL);
    append_unseen(out, page, box);
    buffer_add(out, "/>");
    if (two_parts && box->own.start < box->own.end) {
        open_rect(writer, box, box->own, color, matched ? &MATCH : NULL);
        /* The label is black for the unlit part, and must be legible on this one too. */
        buffer_add(out, rgb_is_dark(color) ? " fill-opacity=\"0.7\"/>" : "/>");
    }
    set_note(writer, box);
    append_label(writer, box, !two_parts && rgb_is_dark(color));
    buffer_add(out, "</g>\n");
}

void svg_write_frames(struct sink *sink, struct svg_page *page)
{
    struct writer writer = {.page = page, .waker_row = NO_ID};
    for (size_t i = 0; i < page->boxes.count && sink_ok(sink); i++) {
        writer.out.length = 0;
        append_frame(&writer, &page->boxes.items[i]);
        sink_write(sink, buffer_span(&writer.out));
    }
    buffer_free(&writer.out);
    buffer_free(&writer.text);
    forms_free(&writer.forms);
    buffer_free(&writer.note);
    ARRAY_FREE(writer.shares);
}
