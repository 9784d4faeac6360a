#include "tui/change_tour.h"

#include "layout/shorten.h"
#include "query/compare/noise.h"

enum {
    NAME_WIDTH = 24
};

bool change_tour_find(struct change_tour *tour, const struct analysis *analysis,
                      struct progress *progress, struct error *error)
{
    for (int grown = 0; grown <= 1; grown++) {
        if (!progress_report(progress, 0.9 + 0.03 * grown, error))
            return false;
        search_changes(&tour->functions[grown], analysis, grown);
    }
    if (!progress_report(progress, 0.96, error))
        return false;
    changes_find(&tour->list, analysis);
    return true;
}

void change_tour_clear(struct change_tour *tour)
{
    search_free(&tour->functions[false]);
    search_free(&tour->functions[true]);
    ARRAY_FREE(tour->list);
    tour->number = 0;
}

/* A library's function says little without the user's function that calls it. */
static void append_own_caller(struct buffer *text, const struct analysis *analysis, uint32_t node)
{
    const struct calltree *tree = &analysis->tree;
    while (node != ROOT_STACK && analysis_owner(analysis, tree->frames.items[node]) != OWNER_USER)
        node = calltree_at(tree, node)->parent;
    if (node == ROOT_STACK)
        return;
    buffer_add(text, " in ");
    shorten(text, frames_text(analysis_frames(analysis), calltree_at(tree, node)->label),
            NAME_WIDTH);
}

/* The detail line has the node's total, so any other figure says what it is. */
static void append_figure(struct buffer *text, const struct analysis *analysis,
                          const struct change *change)
{
    struct number figure = format_change(change_shown_share(change, analysis), false);
    struct number total = format_change(
        analysis_change(analysis, calltree_total(&analysis->tree, change->node)), false);
    buffer_printf(text, " %s of the base", figure.text);
    if (change_is_spread(change)) {
        buffer_printf(text, " in %s", format_counted(change->places, "place").text);
        return;
    }
    if (strcmp(figure.text, total.text) != 0)
        buffer_add(text, change->part == CHANGE_OF_SELF ? " in itself" : " in small callees");
    if (change->places > 1)
        buffer_printf(text, "; also in %s", format_counted(change->places - 1, "other place").text);
}

static void tell_of_change(const struct change_tour *tour, const struct analysis *analysis,
                           const struct change *change, struct message *message)
{
    struct buffer text = {0};
    uint32_t name = calltree_at(&analysis->tree, change->node)->label;
    shorten(&text, frames_text(analysis_frames(analysis), name), NAME_WIDTH);
    if (change->in_library && !change_is_spread(change))
        append_own_caller(&text, analysis, change->node);
    if (change->verdict != VERDICT_UNKNOWN)
        buffer_printf(&text, " %s%s,",
                      change->verdict == VERDICT_NEW || change->verdict == VERDICT_GONE ? "is "
                                                                                        : "",
                      verdict_name(change->verdict));
    append_figure(&text, analysis, change);
    message_say(message, change->share > 0 ? ROLE_GREW : ROLE_SHRANK, "Change %zu of %zu: %s",
                tour->number, tour->list.count, buffer_string(&text));
    buffer_free(&text);
}

const struct change *change_tour_step(struct change_tour *tour, const struct analysis *analysis,
                                      bool forward, struct message *message)
{
    size_t count = tour->list.count;
    if (count == 0) {
        message_say(message, ROLE_PLAIN, "No change stands out from the noise");
        return NULL;
    }
    if (forward)
        tour->number = tour->number % count + 1;
    else
        tour->number = tour->number > 1 ? tour->number - 1 : count;
    const struct change *change = &tour->list.items[tour->number - 1];
    tell_of_change(tour, analysis, change, message);
    return change;
}
