/* How an analysis is shown. Like a query, this is a plain value whose strings are borrowed. */
#ifndef NCFLAME_LAYOUT_PRESENTATION_H
#define NCFLAME_LAYOUT_PRESENTATION_H

#include "layout/boxes.h"
#include "layout/palette.h"

enum view_id {
    VIEW_FLAME,
    VIEWS,
};

enum chains {
    CHAINS_AUTO, /* fold them when the graph is taller than the window */
    CHAINS_FOLD,
    CHAINS_SHOW,
};

struct presentation {
    enum view_id view;
    bool inverted;
    bool self;
    bool ascii;
    bool no_mouse;
    enum chains chains;
    enum scheme colors;
    enum order order;
    const char *search; /* or NULL */
    const char *zoom;   /* "a;b;c", or NULL */
};

/*
 * Finds the zoom that "a;b;c" names. A last part "+FIRST-LAST" names siblings by their rank in
 * weight, counted from 1. On failure `zoom` is as far as the text could be followed.
 */
bool zoom_parse(struct graph *graph, const char *text, struct zoom *zoom, struct error *error);

/* Makes the flame graph that `show` asks for, and finds its zoom. Free the graph either way. */
bool presentation_graph(struct graph *graph, struct zoom *zoom, const struct analysis *analysis,
                        const struct presentation *show, struct error *error);

void zoom_append(struct buffer *out, const struct graph *graph, struct zoom zoom);

#endif
