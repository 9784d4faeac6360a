/* Text in an SVG. The viewer picks the font, so widths are estimates. */
#include <math.h>

#include "base/text.h"
#include "layout/shorten.h"
#include "output/svg_page.h"
#include "output/xml.h"

/* Relative to an average letter. */
#define NARROWEST 0.5
#define WIDEST 1.65

/* Near enough to both Verdana and DejaVu Sans. */
static double letter_width(struct glyph glyph)
{
    static const struct {
        const char *letters;
        double width;
    } classes[] = {
        {"ijl'", NARROWEST}, {"frtI .,:;/|!()[]-", 0.69}, {"cszJL_", 0.94},
        {"w<>=+&~#^", 1.4},  {"mMW%@", WIDEST},
    };
    if (glyph.code >= 0x80 || glyph.escaped)
        return glyph.code == 0x2026 ? WIDEST : glyph.width * 1.05;
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (is_one_of((char)glyph.code, classes[i].letters))
            return classes[i].width;
    }
    return glyph.code >= 'A' && glyph.code <= 'Z' ? 1.2 : 1.05;
}

double svg_text_width(const struct svg_page *page, struct span text)
{
    double letters = 0;
    while (text.length) {
        struct glyph glyph = text_glyph(text);
        letters += page->options->font ? glyph.width : letter_width(glyph);
        text = span_from(text, glyph.bytes);
    }
    return letters * page->options->font_size * page->options->font_width;
}

int svg_columns(const struct svg_page *page, double pixels)
{
    return (int)fmin(pixels / (page->options->font_size * page->options->font_width), 1e6);
}

void svg_fit_name(struct buffer *out, const struct svg_page *page, uint32_t frame, double pixels)
{
    const struct frames *frames = analysis_frames(page->analysis);
    int columns = svg_columns(page, pixels / NARROWEST);
    while (columns >= SVG_LEAST_LABEL) {
        out->length = 0;
        if (frames_at(frames, frame)->kind == KIND_PROCESS)
            text_append_cut(out, frames_name(frames, frame), columns);
        else
            shorten(out, frames_name(frames, frame), columns);
        double excess = svg_text_width(page, buffer_span(out)) - pixels;
        if (excess <= 0)
            return;
        columns =
            MIN(columns, text_width(buffer_span(out))) - MAX(svg_columns(page, excess / WIDEST), 1);
    }
    out->length = 0;
}

void svg_append_text(struct buffer *out, const char *attributes, double x, double y,
                     struct span text)
{
    buffer_printf(out, "<text %s x=\"%.1f\" y=\"%.1f\">", attributes, x, y);
    xml_append(out, text);
    buffer_add(out, "</text>\n");
}
