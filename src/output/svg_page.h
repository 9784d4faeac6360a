/* What the parts of the SVG writer share. */
#ifndef NCFLAME_OUTPUT_SVG_PAGE_H
#define NCFLAME_OUTPUT_SVG_PAGE_H

#include "layout/flat_boxes.h"
#include "output/sink.h"
#include "output/svg_options.h"
#include "query/search.h"
#include "render/presentation.h"

#define SVG_MARGIN 10
#define SVG_LINE 1.5      /* in multiples of the font's size */
#define SVG_LEAST_LABEL 3 /* letters; fewer say nothing */

struct svg_page {
    const struct analysis *analysis;
    const struct presentation *show;
    const struct svg_options *options;
    struct palette palette;
    struct search search;
    struct flat_boxes boxes;
    struct buffer zoom;   /* its breadcrumb; empty if there is none */
    struct costs matched; /* within the zoom */

    uint32_t rows; /* that the page has room for; frames beyond them wait for a zoom */
    double whole;  /* the size that shares are of */
    double span;   /* the size that fills the width */
    double top;    /* of the frames, in pixels */
};

/* Appends an amount with its unit, as --countname and --factor have it. */
void svg_append_amount(struct buffer *out, const struct svg_page *page, double amount);

void svg_append_color(struct buffer *out, struct rgb color);

void svg_append_text(struct buffer *out, const char *attributes, double x, double y,
                     struct span text);

/* In pixels. Letters have widths of their own, unless the font is the user's and so unknown. */
double svg_text_width(const struct svg_page *page, struct span text);

/* How many average letters fit. */
int svg_columns(const struct svg_page *page, double pixels);

/* Sets `out` to the longest form of a frame's name that fits, which may be nothing. */
void svg_fit_name(struct buffer *out, const struct svg_page *page, uint32_t frame, double pixels);

/* Starts on the line at `y`, and returns the line that it ends on. */
double svg_append_legend(struct buffer *out, const struct svg_page *page, double y);

bool svg_is_matched(const struct svg_page *page, const struct flat_box *box);
void svg_write_frames(struct sink *sink, struct svg_page *page);

/* The contents of data/svg/, which the build embeds. */
extern const char svg_script[];
extern const char svg_style[];

#endif
