#include "tui/widgets/flame_pane.h"

#include "base/text.h"
#include "layout/label.h"
#include "layout/shorten.h"
#include "query/graphs/hotspots.h"
#include "render/picture.h"

enum {
    WHEEL_ROWS = 3,
    NAMED_IN_BLOCK = 4,
    CRUMB_WIDTH = 28,
};

void flame_pane_release(struct flame_pane *pane)
{
    navigator_detach(&pane->nav);
    pane->hot.begun = false;
}

const struct blame *flame_pane_blame(const struct flame_pane *pane, uint32_t node)
{
    return blame_role_of(pane->blame, pane->nav.graph, node) == BLAME_LIBRARY ? NULL : pane->blame;
}

/* Actions */

static void begin_hot_walk(struct flame_pane *pane, struct zoom under)
{
    zoom_members(pane->nav.graph, under, &pane->hot.first, &pane->hot.count);
    pane->hot.begun = true;
    pane->hot.graph = pane->nav.graph;
    pane->hot.next_rank = 0;
}

/* The place of the function that the walk comes to next; or NO_ID. */
static uint32_t next_hot_node(const struct flame_pane *pane)
{
    struct hotspots hotspots = {0};
    size_t rank = pane->hot.next_rank;
    const struct blame *blame = flame_pane_blame(pane, pane->hot.first);
    hotspots_find(&hotspots, pane->nav.graph, blame, pane->hot.first, pane->hot.count, rank + 1);
    uint32_t node = rank < hotspots.count ? hotspot_node(pane->nav.graph, blame, pane->hot.first,
                                                         pane->hot.count, hotspots.items[rank].name)
                                          : NO_ID;
    ARRAY_FREE(hotspots);
    return node;
}

static void go_to_hottest(struct flame_pane *pane, struct scene *scene)
{
    struct navigator *nav = &pane->nav;
    struct graph *graph = nav->graph;
    if (!pane->hot.begun || pane->hot.graph != graph || pane->hot.node != nav->cursor)
        begin_hot_walk(pane, navigator_zoom_of_cursor(nav));
    uint32_t node = next_hot_node(pane);
    if (node == NO_ID && pane->hot.next_rank == 0)
        begin_hot_walk(pane, (struct zoom){GRAPH_ROOT, 0, 0}); /* callers have no self cost */
    if (node == NO_ID) {
        pane->hot.next_rank = 0;
        node = next_hot_node(pane);
    }
    if (node == NO_ID)
        return;
    navigator_reveal(nav, node);
    pane->hot.node = nav->cursor;

    struct buffer under = {0};
    uint32_t anchor = pane->hot.first;
    shorten(&under,
            graph_name(graph, pane->hot.count > 1 ? graph_at(graph, anchor)->parent : anchor),
            CRUMB_WIDTH);
    message_say(&scene->message, ROLE_PLAIN, "Hot spot %zu under %s; H goes to the next",
                ++pane->hot.next_rank, buffer_string(&under));
    buffer_free(&under);
}

static void go_to_match(struct flame_pane *pane, struct scene *scene, bool forward)
{
    struct navigator *nav = &pane->nav;
    const struct box *box = navigator_box(nav);
    uint32_t node = NO_ID;
    if (forward && box->kind == BOX_BLOCK &&
        search_matches(&scene->search.matches, graph_at(nav->graph, nav->cursor)->name))
        node = nav->cursor; /* it has not been seen yet */
    else
        node = search_step(&scene->search.matches, nav->graph, nav->cursor, forward);
    if (node == NO_ID)
        message_say(&scene->message, ROLE_WARNING, "Nothing here matches");
    else
        navigator_reveal(nav, node);
}

static void go_to_change(struct navigator *nav, struct scene *scene, bool forward)
{
    const struct change *change =
        change_tour_step(&scene->changes, &scene->answer.analysis, forward, &scene->message);
    scene->changes.left_flame = change && change_is_spread(change) && !nav->graph->kind.upward;
    uint32_t node =
        change && !scene->changes.left_flame ? change_in_graph(change, nav->graph) : NO_ID;
    if (node != NO_ID)
        navigator_reveal(nav, node);
}

static void go_to_end(struct navigator *nav, bool outward)
{
    while (outward ? navigator_outward(nav) : navigator_inward(nav, false))
        continue;
}

static bool move_vertically(struct flame_pane *pane, enum action action)
{
    struct navigator *nav = &pane->nav;
    bool up = action == ACTION_UP || action == ACTION_PAGE_UP || action == ACTION_SCROLL_UP ||
              action == ACTION_TOP;
    bool outward = up != pane->inverted;
    int direction = outward ? 1 : -1;
    switch (action) {
    case ACTION_UP:
    case ACTION_DOWN:
        if (outward && navigator_box(nav)->is_closed)
            navigator_reveal(nav, graph_at(nav->graph, navigator_box(nav)->last)->first_child);
        else if (outward)
            navigator_outward(nav);
        else
            navigator_inward(nav, true);
        return true;
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN:
        navigator_scroll(nav, direction * MAX(nav->window.rows - 1, 1));
        return true;
    case ACTION_SCROLL_UP:
    case ACTION_SCROLL_DOWN:
        navigator_scroll(nav, direction * WHEEL_ROWS);
        return true;
    case ACTION_TOP:
    case ACTION_BOTTOM:
        navigator_scroll(nav, direction * (int)nav->layout.rows);
        go_to_end(nav, outward);
        return true;
    default:
        return false;
    }
}

static bool shows_folds(const struct navigator *nav)
{
    for (uint32_t id = 0; id < nav->layout.boxes.count; id++) {
        const struct box *box = layout_at(&nav->layout, id);
        bool recurses = box->kind == BOX_FRAME && graph_at(nav->graph, box->node)->repeats > 1;
        if ((box->kind == BOX_CHAIN || recurses) && box->row >= nav->scroll &&
            box->row - nav->scroll < (uint32_t)nav->window.rows)
            return true;
    }
    return false;
}

/* The first time, it does the opposite of what is on the screen. */
static void toggle_chains(const struct navigator *nav, struct scene *scene)
{
    bool fold =
        scene->show.chains == CHAINS_AUTO ? !shows_folds(nav) : scene->show.chains == CHAINS_SHOW;
    scene->show.chains = fold ? CHAINS_FOLD : CHAINS_SHOW;
    message_say(&scene->message, ROLE_PLAIN, "%s",
                fold ? "Chains and recursion are folded" : "Every frame has a row of its own");
}

bool flame_pane_act(struct flame_pane *pane, struct scene *scene, enum action action)
{
    struct navigator *nav = &pane->nav;
    switch (action) {
    case ACTION_LEFT:
    case ACTION_RIGHT:
        navigator_sideways(nav, action == ACTION_RIGHT);
        return true;
    case ACTION_OPEN:
        navigator_zoom(nav, navigator_zoom_of_cursor(nav));
        return true;
    case ACTION_BACK:
        return navigator_back(nav);
    case ACTION_RESET:
        navigator_zoom(nav, (struct zoom){GRAPH_ROOT, 0, 0});
        return true;
    case ACTION_HOTTEST:
        go_to_hottest(pane, scene);
        return true;
    case ACTION_NEXT_MATCH:
    case ACTION_PREVIOUS_MATCH:
        go_to_match(pane, scene, action == ACTION_NEXT_MATCH);
        return true;
    case ACTION_NEXT_CHANGE:
    case ACTION_PREVIOUS_CHANGE:
        go_to_change(nav, scene, action == ACTION_NEXT_CHANGE);
        return true;
    case ACTION_CHAINS:
        toggle_chains(nav, scene);
        return true;
    default:
        return move_vertically(pane, action);
    }
}

bool flame_pane_click(struct flame_pane *pane, enum side side, int x, int y)
{
    struct navigator *nav = &pane->nav;
    int row = pane->inverted ? y : nav->window.rows - 1 - y;
    uint32_t scroll = nav->scroll;
    uint32_t box = row < 0 ? NO_ID : layout_hit(&nav->layout, side, scroll + (uint32_t)row, x);
    if (box == NO_ID)
        return false;
    navigator_select(nav, box);
    nav->scroll = scroll; /* the second click of a double click must find the same box */
    return true;
}

void flame_pane_show_heat(struct flame_pane *pane)
{
    struct navigator *nav = &pane->nav;
    uint32_t hottest = 0;
    double most = 0;
    for (uint32_t id = 0; id < nav->layout.boxes.count; id++) {
        const struct box *box = layout_at(&nav->layout, id);
        double self =
            box->kind == BOX_FRAME ? blame_size_of(pane->blame, nav->graph, box->node) : 0;
        hottest = self > most ? id : hottest;
        most = MAX(most, self);
    }
    if (layout_at(&nav->layout, hottest)->row < (uint32_t)MAX(nav->window.rows, 1))
        return;
    navigator_select(nav, hottest);
    nav->moved = false; /* this was not the user's choice */
    begin_hot_walk(pane, nav->zoom);
    pane->hot.node = nav->cursor;
}

/* Showing */

static struct picture picture_of(const struct flame_pane *pane, const struct scene *scene)
{
    return (struct picture){
        .graph = pane->nav.graph,
        .layout = &pane->nav.layout,
        .palette = &scene->answer.palette,
        .search = &scene->search.matches,
        .changed = scene->answer.analysis.comparison ? scene->changes.functions : NULL,
        .inverted = pane->inverted,
        .self = scene->show.self && !pane->all_lit,
        .selected = NO_ID,
        .cursor = pane->nav.cursor,
    };
}

void flame_pane_draw(const struct flame_pane *pane, const struct scene *scene, bool focused,
                     enum side side, struct canvas *canvas, struct region region)
{
    struct picture picture = picture_of(pane, scene);
    picture.scroll = scene->printing ? 0 : pane->nav.scroll;
    picture.selected = focused && !scene->printing ? pane->nav.box : NO_ID;
    picture_draw(&picture, side, canvas, region);
}

void flame_pane_draw_base(const struct flame_pane *pane, const struct scene *scene,
                          struct canvas *canvas, struct region row)
{
    struct picture picture = picture_of(pane, scene);
    picture_draw(&picture, SIDE_MAIN, canvas, row);
}

static void describe_block(const struct navigator *nav, struct zoom block, struct detail *detail)
{
    uint32_t first = 0;
    uint32_t count = 0;
    zoom_members(nav->graph, block, &first, &count);
    buffer_add(&detail->name, format_counted(count, "narrow frame").text);
    detail_add_costs(detail, 0, "total", nav->graph->analysis,
                     layout_costs(&nav->layout, nav->box));
    detail_add(detail, 2, "", "Enter opens")->role = ROLE_DIM;
    for (uint32_t i = 0; i < MIN(count, NAMED_IN_BLOCK); i++) {
        struct fact *fact = detail_add(detail, 3 + (int)i, "", "%s", "");
        fact->role = ROLE_DIM;
        shorten(&fact->value, graph_name(nav->graph, first + i), CRUMB_WIDTH);
    }
}

/* The root has no cost of its own, so it names the function that has most. */
static void describe_root(const struct scene *scene, struct detail *detail)
{
    const struct analysis *analysis = &scene->answer.analysis;
    buffer_set(&detail->name, frames_name(analysis_frames(analysis), ROOT_FRAME));
    if (analysis->comparison)
        detail_add_change(detail, analysis, analysis_total(analysis),
                          analysis->comparison->noise.total, false);
    else
        detail_add_costs(detail, 0, "total", analysis, analysis_total(analysis));
    if (scene->answer.palette.hottest_name == ROOT_NAME || analysis->comparison)
        return;
    struct fact *fact =
        detail_add(detail, 2, analysis->selection.intervals ? "most in" : "hottest", "%s", "");
    shorten(&fact->value,
            frames_text(analysis_frames(analysis), scene->answer.palette.hottest_name),
            CRUMB_WIDTH * 3 / 4);
    const struct palette *palette = &scene->answer.palette;
    const struct blamed *blamed = palette->blame && palette->blame->moved > 0
                                      ? &palette->blame->of_name[palette->hottest_name]
                                      : NULL;
    buffer_printf(&fact->value, " %s%s", format_share(palette->hottest).text,
                  blamed ? "" : " self");
    if (blamed && blamed->library.length) {
        buffer_add(&fact->value, ", mostly in ");
        shorten(&fact->value, blamed->library, CRUMB_WIDTH / 2);
        detail->facts[0].rank = 3; /* the top bar has the total too */
    }
}

static void describe_frame(const struct navigator *nav, const struct scene *scene,
                           struct detail *detail)
{
    struct graph *graph = nav->graph;
    const struct analysis *analysis = &scene->answer.analysis;
    detail_of_node(detail, graph, nav->cursor, scene->show.self);
    const struct graph_node *node = graph_at(graph, nav->cursor);

    const struct box *box = navigator_box(nav);
    uint32_t parent = graph_at(graph, box->node)->parent;
    if (box->kind == BOX_CHAIN)
        detail_add(detail, 2, "", "%u frames folded", box->count)->role = ROLE_DIM;
    else if (box->is_closed)
        detail_add(detail, 2, "", "Enter opens")->role = ROLE_DIM;
    else if (node->repeats > 1)
        detail_add(detail, 2, "", "recurses %u deep", node->repeats)->role = ROLE_DIM;
    if (parent != NO_ID && graph_at(graph, parent)->name != ROOT_NAME && !analysis->comparison) {
        double share = share_of(node->size, graph_at(graph, parent)->size);
        struct fact *fact = detail_add(detail, 4, "", "%s of ", format_share(share).text);
        shorten(&fact->value, graph_name(graph, parent), CRUMB_WIDTH * 2 / 3);
    }
}

void flame_pane_describe(const struct flame_pane *pane, const struct scene *scene,
                         struct view_status *out)
{
    const struct navigator *nav = &pane->nav;
    struct zoom selected = navigator_zoom_of_cursor(nav);
    if (selected.count)
        describe_block(nav, selected, &out->detail);
    else if (graph_at(nav->graph, nav->cursor)->name == ROOT_NAME)
        describe_root(scene, &out->detail);
    else
        describe_frame(nav, scene, &out->detail);
    out->legend = palette_legend(&scene->answer.palette);

    out->zoomed = navigator_zoomed(nav);
    out->zoom = layout_costs(&nav->layout, 0);
    uint32_t first = 0;
    uint32_t count = 0;
    zoom_members(nav->graph, nav->zoom, &first, &count);
    for (uint32_t i = 0; out->zoomed && i < count; i++)
        costs_add(&out->zoom_matched,
                  search_costs(&scene->search.matches, nav->graph, first + i, scene->show.self));
}

void flame_pane_trail(const struct flame_pane *pane, struct buffer *out, int columns)
{
    const struct navigator *nav = &pane->nav;
    if (!nav->graph || !navigator_zoomed(nav))
        return;
    /* Built from the zoom towards the root, for as long as there is room. */
    struct buffer trail = {0};
    struct buffer crumb = {0};
    if (nav->zoom.count)
        buffer_printf(&trail, "+%s", format_count(nav->zoom.count).text);
    for (uint32_t node = nav->zoom.node; node != NO_ID; node = graph_at(nav->graph, node)->parent) {
        crumb.length = 0;
        label_node(&crumb, nav->graph, node, MIN(CRUMB_WIDTH, MAX(columns - 4, 1)));
        buffer_add(&crumb, trail.length ? " › " : "");
        int gap = node == GRAPH_ROOT ? 0 : 4;
        bool fits =
            text_width(buffer_span(&trail)) + text_width(buffer_span(&crumb)) + gap <= columns;
        buffer_splice(&trail, 0, 0, fits || !trail.length ? buffer_span(&crumb) : SPAN("… › "));
        if (!fits)
            break;
    }
    buffer_append(out, buffer_span(&trail));
    buffer_free(&trail);
    buffer_free(&crumb);
}

uint32_t flame_pane_function(const struct flame_pane *pane)
{
    const struct navigator *nav = &pane->nav;
    uint32_t name = graph_at(nav->graph, nav->cursor)->name;
    return name == ROOT_NAME || navigator_box(nav)->kind == BOX_BLOCK ? NO_ID : name;
}
