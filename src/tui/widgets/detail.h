/* What the detail line says about the thing under the cursor. */
#ifndef NCFLAME_TUI_WIDGETS_DETAIL_H
#define NCFLAME_TUI_WIDGETS_DETAIL_H

#include "query/graphs/graph.h"
#include "render/canvas.h"

#define MAX_FACTS 12

/* Such as "total 361 ms 23.7%". */
struct fact {
    struct buffer value;
    enum role role;
    int rank; /* where room is short, the highest ranks are left out first; 0 never is */
};

/* All zeros says nothing. */
struct detail {
    struct buffer name;
    struct fact facts[MAX_FACTS];
    size_t fact_count;
    bool has_unit; /* a fact has named the unit, so that the others need not */
};

void detail_free(struct detail *detail);

struct fact *detail_add(struct detail *detail, int rank, const char *label, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Adds the amount and the share of `costs`. */
void detail_add_costs(struct detail *detail, int rank, const char *label,
                      const struct analysis *analysis, struct costs costs);

/* Adds the amounts before and after, their difference and ratio, and the verdict. */
void detail_add_change(struct detail *detail, const struct analysis *analysis, struct costs costs,
                       enum verdict verdict, bool self);

/* Names a frame and adds its module. */
void detail_of_name(struct detail *detail, const struct analysis *analysis, uint32_t frame);

/* The same for a node, with its total and self cost; first the one that is being shown. */
void detail_of_node(struct detail *detail, struct graph *graph, uint32_t node, bool self_first);

/* Returns whether the name is shown whole. */
bool detail_draw(const struct detail *detail, struct pen line);

#endif
