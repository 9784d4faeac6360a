/* A way of looking at a scene. A new view is one file and one row in view.c. */
#ifndef NCFLAME_TUI_VIEWS_VIEW_H
#define NCFLAME_TUI_VIEWS_VIEW_H

#include "tui/action.h"
#include "tui/scene.h"
#include "tui/term/keys.h"
#include "tui/widgets/detail.h"

struct hint {
    enum action action;
    const char *text;
};

/* A node of a graph that the cursor is on. */
struct selected_stack {
    const struct graph *graph; /* NULL if there is none */
    uint32_t node;
};

/* What a view adds to the rows around it. */
struct view_status {
    struct detail detail;
    struct legend legend;     /* without a title if there is none */
    const struct hint *hints; /* the most needed first; ends with ACTION_NONE */
    bool zoomed;
    struct costs zoom;         /* what the zoom holds */
    struct costs zoom_matched; /* and how much of that the search matches */
};

/*
 * A view's state is `size` bytes that start as zeros. Only `draw` paints. All but `release` and
 * `destroy` are called after `prepare`, with a scene that has something to show.
 */
struct view {
    const char *title;
    size_t size;
    bool takes_wheel; /* in `point`, instead of as an action */

    /* Brings the state up to date with the scene and with the region that it will be drawn in. */
    void (*prepare)(void *state, struct scene *scene, struct region region);

    /* Drops all that points into the analysis, which is about to be replaced. */
    void (*release)(void *state);
    void (*destroy)(void *state);

    void (*draw)(void *state, const struct scene *scene, struct canvas *canvas,
                 struct region region);
    void (*describe)(void *state, const struct scene *scene, struct view_status *out);

    /* Returns whether the action means something in this view. */
    bool (*act)(void *state, struct scene *scene, enum action action);

    /* The rest may be NULL. */

    /* A press, drag or release, at a position within the region. */
    void (*point)(void *state, struct scene *scene, struct key key);

    /* The name of the function under the cursor, or NO_ID; and a move to a function. */
    uint32_t (*function)(const void *state);
    void (*go_to)(void *state, struct scene *scene, uint32_t name);

    struct selected_stack (*stack)(const void *state);
    struct source_line (*line)(const void *state);

    /* Appends the breadcrumb of its zoom, if it has one, in at most `columns`. */
    void (*trail)(const void *state, struct buffer *out, int columns);

    /* Adds to `show` what else is needed to come back to this. */
    void (*present)(void *state, struct scene *scene, struct presentation *show);

    /* After `release`: applies the map to every name that it holds. */
    void (*map_names)(void *state, const struct name_map *map);

    /* The rows that it would fill if it had room, for printing. */
    int (*height)(const void *state);
};

const struct view *view_at(enum view_id id);

/* Draws a sentence in the middle of a region. */
void view_draw_notice(struct canvas *canvas, struct region region, const char *notice);

extern const struct view flame_view;
extern const struct view functions_view;
extern const struct view callers_view;
extern const struct view tree_view;
extern const struct view timeline_view;
extern const struct view evidence_view;
extern const struct view source_view;

#endif
