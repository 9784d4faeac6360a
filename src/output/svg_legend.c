/* The lines under the frames of an SVG that say what the colours mean. */
#include "output/svg_page.h"
#include "query/compare/changes.h"
#include "query/compare/noise.h"

#define LEAST_HOT_SHARE 0.01

enum {
    MOST_HOT = 5,
    HOT_NAME_SIZES = 16, /* the room for a name, in multiples of the font's size */
};

/* Sets things from left to right, and goes on in a new line at the margin. */
struct pen {
    struct buffer *out;
    const struct svg_page *page;
    double size;
    double x;
    double y;
};

static void new_line(struct pen *pen)
{
    pen->x = SVG_MARGIN;
    pen->y += pen->size * SVG_LINE;
}

/* Keeps together what is written next. */
static void make_room(struct pen *pen, double width)
{
    if (pen->x > SVG_MARGIN && pen->x + width > pen->page->options->width - SVG_MARGIN)
        new_line(pen);
}

static void put_word(struct pen *pen, struct span word)
{
    if (word.length == 0)
        return;
    svg_append_text(pen->out, "class=\"legend\"", pen->x, pen->y, word);
    pen->x += svg_text_width(pen->page, word) + pen->size / 2;
}

static void put_swatch(struct pen *pen, struct rgb color, struct span label)
{
    double size = pen->size;
    make_room(pen, size * 1.3 + svg_text_width(pen->page, label));
    buffer_printf(pen->out, "<path d=\"M%.1f %.1fh%.1fv-%.1fh-%.1fz\" fill=\"", pen->x,
                  pen->y + size / 8, size, size, size);
    svg_append_color(pen->out, color);
    buffer_add(pen->out, "\"/>\n");
    pen->x += label.length ? size * 1.3 : size;
    put_word(pen, label);
    pen->x += label.length ? size / 2 : 0;
}

static void put_scale(struct pen *pen, const struct legend *legend)
{
    struct span low = span_of(legend->low.text);
    struct span high = span_of(legend->high.text);
    if (low.length)
        make_room(pen, svg_text_width(pen->page, low) + svg_text_width(pen->page, high) +
                           pen->size * (double)(legend->count + 1));
    put_word(pen, low);
    for (size_t i = 0; i < legend->count; i++)
        put_swatch(pen, legend->swatches[i].color, legend->swatches[i].label);
    pen->x += pen->size / 2;
    put_word(pen, high);
}

static double self_share(const struct svg_page *page, const struct function *function)
{
    return share_of(analysis_size(page->analysis, function->self), page->whole);
}

/* The drawn function with the most self weight that is not among `taken`, or NULL. */
static const struct function *next_hottest(const struct svg_page *page,
                                           const struct function *const *taken, size_t count)
{
    const struct frames *frames = analysis_frames(page->analysis);
    const struct function *best = NULL;
    for (size_t i = 0; i < page->boxes.count; i++) {
        const struct function *function = functions_find(
            &page->analysis->functions, frames_at(frames, page->boxes.items[i].frame)->name);
        bool eligible = function && self_share(page, function) >= LEAST_HOT_SHARE;
        for (size_t j = 0; j < count; j++)
            eligible = eligible && function != taken[j];
        if (eligible && (!best || self_share(page, function) > self_share(page, best)))
            best = function;
    }
    return best;
}

/* A hot function is often spread over frames too narrow for a label, so it is named here. */
static void put_hottest(struct pen *pen)
{
    const struct svg_page *page = pen->page;
    const struct function *hottest[MOST_HOT] = {0};
    struct buffer label = {0};
    for (size_t i = 0; i < MOST_HOT && (hottest[i] = next_hottest(page, hottest, i)); i++) {
        if (i == 0) {
            new_line(pen);
            put_word(pen, SPAN("Hottest:"));
        }
        svg_fit_name(&label, page, hottest[i]->frame, HOT_NAME_SIZES * pen->size);
        buffer_printf(&label, " %s", format_share(self_share(page, hottest[i])).text);
        put_swatch(pen,
                   palette_color(&page->palette, hottest[i]->frame, hottest[i]->self, MEASURE_SELF),
                   buffer_span(&label));
    }
    buffer_free(&label);
}

/* The same goes for a change. */
static void put_changes(struct pen *pen)
{
    const struct svg_page *page = pen->page;
    struct changes changes = {0};
    struct buffer label = {0};
    changes_find(&changes, page->analysis);
    new_line(pen);
    put_word(pen, changes.count ? SPAN("Largest changes:") : SPAN("No function stands out"));
    for (size_t i = 0; i < MIN(changes.count, MOST_HOT); i++) {
        const struct change *change = &changes.items[i];
        svg_fit_name(&label, page, page->analysis->tree.frames.items[change->node],
                     HOT_NAME_SIZES * pen->size);
        if (change->verdict == VERDICT_NEW || change->verdict == VERDICT_GONE)
            buffer_printf(&label, " %s", verdict_name(change->verdict));
        buffer_printf(&label, " %s",
                      format_change(change_shown_share(change, page->analysis), false).text);
        put_swatch(pen, change_color(change_level(change->share) * (page->palette.negate ? -1 : 1)),
                   buffer_span(&label));
    }
    buffer_free(&label);
    ARRAY_FREE(changes);
}

double svg_append_legend(struct buffer *out, const struct svg_page *page, double y)
{
    const struct svg_options *options = page->options;
    struct pen pen = {out, page, options->font_size, SVG_MARGIN, y};
    struct legend legend = palette_legend(&page->palette);
    if (options->map)
        legend = (struct legend){.title = "from " PALETTE_MAP_FILE};
    if (options->random && page->palette.scheme > SCHEME_MODULE && legend.count == 1)
        legend.swatches[0].label = SPAN("shades at random");

    struct buffer title = {0};
    buffer_printf(&title, "Colour: %s", legend.title);
    put_word(&pen, legend.long_title ? span_of(legend.long_title) : buffer_span(&title));
    buffer_free(&title);
    pen.x += pen.size / 2;
    put_scale(&pen, &legend);
    if (page->palette.scheme == SCHEME_HEAT && !options->map && !page->zoom.length &&
        !legend.of_states)
        (page->analysis->comparison ? put_changes : put_hottest)(&pen);
    return pen.y;
}
