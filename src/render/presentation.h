/* How an analysis is shown. Like a query, this is a plain value whose strings are borrowed. */
#ifndef NCFLAME_RENDER_PRESENTATION_H
#define NCFLAME_RENDER_PRESENTATION_H

#include "layout/boxes.h"
#include "render/palette.h"
#include "symbols/source_file.h"

enum view_id {
    VIEW_FLAME,
    VIEW_FUNCTIONS,
    VIEW_CALLERS,
    VIEW_TREE,
    VIEW_TIMELINE,
    VIEW_EVIDENCE,
    VIEW_SOURCE,
    VIEWS,
};

enum chains {
    CHAINS_AUTO, /* fold them when the graph is taller than the window */
    CHAINS_FOLD,
    CHAINS_SHOW,
};

/* How the two sides of a comparison share the screen. */
enum panes {
    PANES_AUTO, /* side by side where there is room, otherwise stacked */
    PANES_SIDE,
    PANES_STACKED,
    PANES_OVERLAY,
};

struct presentation {
    enum view_id view;
    bool inverted;
    bool self;
    bool by_total;     /* the table of functions, which otherwise shows self weight */
    bool instructions; /* the Source view has them among its lines */
    bool ascii;
    bool no_mouse;
    enum chains chains;
    enum scheme colors;
    enum order order;
    enum panes panes;
    struct source_maps source_maps;
    const char *objdump; /* or NULL */
    const char *select;  /* the function to start on, or NULL */
    const char *search;  /* or NULL */
    const char *zoom;    /* "a;b;c", or NULL */
};

/* The words that options use, by index, then NULL. */
const char *view_name(size_t view);
const char *chains_name(size_t chains);
const char *order_name(size_t order);
const char *panes_name(size_t panes);

enum panes panes_for_width(enum panes panes, int width);

/*
 * Finds the zoom that "a;b;c" names. A last part "+FIRST-LAST" names siblings by their rank in
 * weight, counted from 1. On failure `zoom` is as far as the text could be followed.
 */
bool zoom_parse(struct graph *graph, const char *text, struct zoom *zoom, struct error *error);

/* Makes the flame graph that `show` asks for, and finds its zoom. Free the graph either way. */
bool presentation_graph(struct graph *graph, struct zoom *zoom, const struct analysis *analysis,
                        const struct presentation *show, struct error *error);

void zoom_append(struct buffer *out, const struct graph *graph, struct zoom zoom);

/* What the view in use shows. */
static inline enum measure presentation_measure(const struct presentation *show)
{
    bool self = show->view == VIEW_FUNCTIONS ? !show->by_total : show->self;
    return self ? MEASURE_SELF : MEASURE_TOTAL;
}

/* The table's return to self weight, which is its default, leaves the other views as they are. */
static inline void presentation_set_measure(struct presentation *show, enum measure measure)
{
    bool in_table = show->view == VIEW_FUNCTIONS;
    if (in_table || measure == MEASURE_SELF)
        show->by_total = measure == MEASURE_TOTAL;
    if (!in_table || measure == MEASURE_TOTAL)
        show->self = measure == MEASURE_SELF;
}

#endif
