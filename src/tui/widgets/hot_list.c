#include "tui/widgets/hot_list.h"

#include "layout/shorten.h"
#include "query/homonyms.h"
#include "tui/widgets/columns.h"

#define WHOLE_GRAPH ((struct zoom){GRAPH_ROOT, 0, 0})

/* Of the hottest. */
#define LEAST_HEAT 0.015

enum {
    MOST_LISTED = 8,
    LEAST_LISTED = 2,
    FREE_ROWS = 1, /* between the list and the graph */
    SHARE_WIDTH = 7,
    BAR_WIDTH = 10,
    LIBRARY_WIDTH = 20,
    LEAST_WIDTH = 36,
    CORNER_WIDTH = 60,
    WIDEST = 80,
};

/* For how many functions the graph leaves room in the first `width` columns. */
static int room_in(const struct navigator *nav, int width)
{
    const struct layout *layout = &nav->layout;
    uint32_t id = (uint32_t)layout->boxes.count - 1;
    while (id > 0 && layout_cells(layout, layout_at(layout, id)->whole[SIDE_MAIN]).left > width)
        id--;
    int taken = (int)layout_at(layout, id)->row + 1 - (int)nav->scroll;
    return MIN(nav->window.rows - MAX(taken, 0) - FREE_ROWS - 1, MOST_LISTED);
}

/* A huge zoom would take too long, so it keeps the functions of the whole, which are known. */
static void find_functions(struct hot_list *list, const struct flame_pane *pane)
{
    const struct navigator *nav = &pane->nav;
    uint32_t first = 0;
    uint32_t count = 0;
    list->graph = nav->graph;
    list->seen_zoom = nav->zoom;
    zoom_members(nav->graph, nav->zoom, &first, &count);
    list->zoom = hotspots_are_quick(nav->graph, first, count) ? nav->zoom : WHOLE_GRAPH;
    zoom_members(nav->graph, list->zoom, &first, &count);
    list->seen_blame = pane->blame;
    list->blame = flame_pane_blame(pane, first);
    hotspots_find(&list->hotspots, nav->graph, list->blame, first, count, MOST_LISTED);
    while (list->hotspots.count > LEAST_LISTED &&
           ARRAY_LAST(list->hotspots).size < list->hotspots.items[0].size * LEAST_HEAT)
        list->hotspots.count--;
}

void hot_list_fit(struct hot_list *list, const struct flame_pane *pane)
{
    const struct navigator *nav = &pane->nav;
    list->width = MIN(nav->window.width,
                      room_in(nav, WIDEST) < room_in(nav, CORNER_WIDTH) ? CORNER_WIDTH : WIDEST);
    int room = room_in(nav, list->width);
    list->rows = 0;
    if (room < LEAST_LISTED || nav->window.width < LEAST_WIDTH || nav->graph->kind.upward)
        return;
    /* A zoom that only shows where the cursor went leaves the list as it is. */
    bool same = list->graph == nav->graph && list->seen_blame == pane->blame &&
                (nav->revealing || zoom_equal(list->seen_zoom, nav->zoom));
    if (!same)
        find_functions(list, pane);
    if (list->hotspots.count >= LEAST_LISTED)
        list->rows = 1 + MIN(room, (int)list->hotspots.count);
}

void hot_list_release(struct hot_list *list)
{
    ARRAY_FREE(list->hotspots);
    *list = (struct hot_list){0};
}

static void draw_row(const struct hot_list *list, const struct answer *answer,
                     const struct search *search, struct hotspot hotspot, struct pen pen)
{
    const struct analysis *analysis = &answer->analysis;
    double share = share_of(hotspot.size, analysis_size(analysis, analysis_total(analysis)));
    pen_role(&pen, ROLE_PLAIN);
    pen_right(&pen, SHARE_WIDTH - 1, format_share(share).text);
    columns_draw_bar(&pen, BAR_WIDTH, share_of(hotspot.size, list->hotspots.items[0].size),
                     heat_color(MAX(palette_heat(&answer->palette, hotspot.name), 3)));
    pen_take(&pen, 1);
    struct buffer suffix = {0};
    if (list->blame && list->blame->of_name[hotspot.name].library.length &&
        zoom_equal(list->zoom, WHOLE_GRAPH) && pen_room(&pen) >= 2 * LIBRARY_WIDTH) {
        buffer_add(&suffix, ", mostly in ");
        shorten(&suffix, list->blame->of_name[hotspot.name].library, pen_room(&pen) / 3);
    }
    columns_draw_name(
        &answer->analysis, search, functions_find(&analysis->functions, hotspot.name)->frame,
        homonyms_others(&analysis->homonyms, hotspot.name).count, buffer_string(&suffix), &pen);
    buffer_free(&suffix);
}

static const char *scope_of(const struct hot_list *list, const struct navigator *nav)
{
    if (!zoom_equal(list->zoom, WHOLE_GRAPH))
        return " in this zoom";
    return navigator_zoomed(nav) ? " of all" : "";
}

void hot_list_draw(const struct hot_list *list, const struct flame_pane *pane,
                   const struct answer *answer, const struct search *search, struct canvas *canvas,
                   struct region region)
{
    region.width = list->width;
    for (int row = 0; row < list->rows; row++) {
        struct pen pen = pen_in(canvas, region, row);
        pen_role(&pen, ROLE_STRONG); /* which keeps callouts off it */
        pen_fill(&pen, ' ');
    }
    struct pen heading = pen_in(canvas, region, 0);
    pen_role(&heading, ROLE_DIM);
    bool has_libraries = list->blame && list->blame->moved > 0;
    pen_right(&heading, SHARE_WIDTH, has_libraries ? "own" : "self");
    pen_take(&heading, BAR_WIDTH + 2);
    pen_printf(&heading, "%s%s%s", answer->analysis.selection.intervals ? "most time" : "hottest",
               scope_of(list, &pane->nav), has_libraries ? ", with the libraries they call" : "");
    for (int row = 1; row < list->rows; row++) {
        struct hotspot hotspot = list->hotspots.items[row - 1];
        struct pen pen = pen_in(canvas, region, row);
        pen_say(&pen, ROLE_KEY, hotspot.name == flame_pane_function(pane) ? "›" : " ");
        draw_row(list, answer, search, hotspot, pen);
    }
}

bool hot_list_click(const struct hot_list *list, struct flame_pane *pane, int x, int row)
{
    if (x >= list->width || row < 1 || row >= list->rows)
        return false;
    uint32_t first = 0;
    uint32_t count = 0;
    zoom_members(pane->nav.graph, list->zoom, &first, &count);
    uint32_t node = hotspot_node(pane->nav.graph, list->blame, first, count,
                                 list->hotspots.items[row - 1].name);
    if (node != NO_ID)
        navigator_reveal(&pane->nav, node);
    return node != NO_ID;
}
