/* How an SVG is to look. */
#ifndef NCFLAME_OUTPUT_SVG_OPTIONS_H
#define NCFLAME_OUTPUT_SVG_OPTIONS_H

#include "output/palette_map.h"

/* The options of flamegraph.pl. Strings are borrowed, and NULL asks for the default. */
struct svg_options {
    const char *title;
    const char *subtitle;
    const char *notes;
    const char *font;
    const char *count_name;
    const char *name_type;
    const char *background;
    int width;
    int frame_height;
    double font_size;
    double font_width; /* of an average letter, relative to the size */
    double min_width;  /* in pixels, or with `min_is_percent` a percentage of the whole */
    bool min_is_percent;
    bool min_is_given; /* so the page is as tall as all frames, however thin */
    double total;      /* the weight that fills the width, if it is more than the profile's */
    double factor;     /* for the weights that are shown */
    bool flame_chart;
    bool negate;
    bool random;
    struct palette_map *map; /* or NULL */
};

#endif
