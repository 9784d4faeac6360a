/* A graph as rows that open and close. What is open is kept by name, and so outlasts the graph. */
#ifndef NCFLAME_TUI_WIDGETS_OUTLINE_H
#define NCFLAME_TUI_WIDGETS_OUTLINE_H

#include "layout/boxes.h"
#include "tui/widgets/list.h"

struct outline_row {
    uint32_t node;
    uint32_t path; /* in `paths` */
    bool open;
};

/* All zeros is an outline without a graph. */
struct outline {
    struct graph graph;
    enum order order;
    struct stacks paths; /* the paths that have been rows */
    ARRAY(bool) open;    /* by path */
    uint32_t cursor;     /* a path */
    ARRAY(struct outline_row) rows;
    struct list list;
};

void outline_attach(struct outline *outline, const struct analysis *analysis,
                    struct graph_kind kind);
void outline_detach(struct outline *outline);

/* Detaches, and forgets what was open. */
void outline_reset(struct outline *outline);

/* While it is detached. */
void outline_map_names(struct outline *outline, const struct name_map *map);

static inline struct outline_row outline_current(const struct outline *outline)
{
    return outline->rows.items[outline->list.cursor];
}

/* Takes the list's cursor as the outline's, after the list has moved it. */
void outline_follow_list(struct outline *outline);

void outline_set_open(struct outline *outline, bool open);

/* Opens the way to `node`, and puts the cursor on it. */
void outline_reveal(struct outline *outline, uint32_t node);

/* Opens every node that is at least this large. */
void outline_open_all(struct outline *outline, double least);

#endif
