#include "tui/widgets/navigator.h"

#include "layout/build.h"

enum {
    READABLE_WIDTH = 14, /* what a revealed frame gets, if the window has room */
    VISIBLE_WIDTH = 3,   /* what it makes do with, to be seen on its nearest callers */
    CONTEXT_ROWS = 2,
    SCROLL_MARGIN = 2,
    LIST_ROWS = 7,
};

/* Bookmarks */

static struct bookmark take_bookmark(const struct navigator *nav)
{
    return (struct bookmark){graph_path(nav->graph, nav->zoom.node), nav->zoom.first,
                             nav->zoom.count, graph_path(nav->graph, nav->cursor),
                             nav->graph == &nav->folded};
}

static void bookmark_free(struct bookmark *bookmark)
{
    ARRAY_FREE(bookmark->zoom);
    ARRAY_FREE(bookmark->cursor);
    *bookmark = (struct bookmark){0};
}

static struct zoom find_zoom(struct graph *graph, const struct bookmark *bookmark)
{
    bool complete = false;
    struct zoom zoom = {graph_follow(graph, &bookmark->zoom, &complete), 0, 0};
    uint32_t children = graph_open(graph, zoom.node)->child_count;
    if (complete && bookmark->first < children) {
        zoom.first = bookmark->first;
        zoom.count = MIN(bookmark->count, children - bookmark->first);
    }
    return zoom;
}

static void go_to_bookmark(struct navigator *nav, const struct bookmark *bookmark)
{
    bool complete = false;
    nav->zoom = find_zoom(nav->graph, bookmark);
    nav->cursor = graph_follow(nav->graph, &bookmark->cursor, &complete);
}

/* Layout */

static struct graph *graph_of(struct navigator *nav, bool folded)
{
    if (folded && !nav->folded.analysis) {
        struct graph_kind kind = nav->plain.kind;
        kind.fold_recursion = true;
        graph_init(&nav->folded, nav->plain.analysis, kind);
    }
    return folded ? &nav->folded : &nav->plain;
}

static uint32_t window_rows(const struct navigator *nav)
{
    return (uint32_t)MAX(nav->window.rows, 1);
}

/* Where libraries can be folded, that leaves room for the list of hot functions. */
static uint32_t wanted_rows(const struct navigator *nav, struct graph *graph, struct zoom zoom)
{
    bool folds =
        nav->window.blame && blame_role_of(nav->window.blame, graph, zoom.node) != BLAME_LIBRARY;
    return window_rows(nav) - (folds ? MIN(LIST_ROWS, window_rows(nav) / 3) : 0);
}

static void lay_out(struct navigator *nav, struct graph *graph, struct zoom zoom, bool fold,
                    uint32_t max_rows)
{
    struct layout_rules rules = {
        .zoom = zoom,
        .width = MAX(nav->window.width, 1),
        .order = nav->window.order,
        .fold_chains = fold,
        .room = nav->window.chains == CHAINS_AUTO ? wanted_rows(nav, graph, zoom) : 0,
        .split = nav->window.split,
        .narrow = 1,
        .max_rows = max_rows,
        .blame = nav->window.blame,
        .library_rows = MAX(window_rows(nav) / 7, 2),
    };
    layout_build(&nav->layout, graph, rules);
}

/* Whether `graph` needs folding: by the user's choice, or because it is too tall. */
static bool wants_folding(struct navigator *nav, struct graph *graph, struct zoom zoom)
{
    if (nav->window.chains != CHAINS_AUTO)
        return nav->window.chains == CHAINS_FOLD;
    lay_out(nav, graph, zoom, false, window_rows(nav) + 1);
    return nav->layout.rows > wanted_rows(nav, graph, zoom);
}

static bool zoom_is_same_in(struct navigator *nav, struct graph *other,
                            const struct bookmark *bookmark)
{
    const struct graph_node *here = graph_open(nav->graph, nav->zoom.node);
    double size = here->size;
    uint32_t repeats = here->repeats;
    const struct graph_node *there = graph_open(other, find_zoom(other, bookmark).node);
    return there->size == size && (nav->zoom.count == 0 || there->repeats == repeats);
}

bool navigator_needs_folding(struct navigator *nav)
{
    struct bookmark bookmark = take_bookmark(nav);
    bool needed = !zoom_is_same_in(nav, &nav->plain, &bookmark);
    bookmark_free(&bookmark);
    return needed;
}

/* Changes between the plain and the folded graph; unasked, only if the zoom keeps its meaning. */
static void change_graph(struct navigator *nav, bool fold, const struct bookmark *bookmark)
{
    struct graph *other = graph_of(nav, fold);
    if (other == nav->graph ||
        (nav->window.chains == CHAINS_AUTO && !zoom_is_same_in(nav, other, bookmark)))
        return;
    nav->graph = other;
    nav->visited.count = 0;
    go_to_bookmark(nav, bookmark);
}

static void scroll_to_cursor(struct navigator *nav)
{
    const struct box *box = navigator_box(nav);
    uint32_t rows = window_rows(nav);
    uint32_t margin = MIN(SCROLL_MARGIN, (rows - 1) / 3);
    if (box->row + margin >= nav->scroll + rows)
        nav->scroll = box->row + margin + 1 - rows;
    nav->scroll = MIN(nav->scroll, box->row - MIN(box->row, margin));
    nav->scroll = MIN(nav->scroll, nav->layout.rows - MIN(nav->layout.rows, rows));
}

/* Finds the cursor's box, which takes as many steps as it is deep, and scrolls to it. */
static void settle(struct navigator *nav)
{
    bool exact = false;
    nav->box = layout_find(&nav->layout, nav->graph, nav->cursor, &exact);
    if (!exact)
        nav->cursor = navigator_box(nav)->named;
    scroll_to_cursor(nav);
}

/* Recursion is folded first, and chains only if that is not enough. */
static void arrange(struct navigator *nav, bool may_change_graph)
{
    if (may_change_graph) {
        struct bookmark bookmark = take_bookmark(nav);
        change_graph(nav, wants_folding(nav, &nav->plain, find_zoom(&nav->plain, &bookmark)),
                     &bookmark);
        bookmark_free(&bookmark);
    }
    lay_out(nav, nav->graph, nav->zoom, wants_folding(nav, nav->graph, nav->zoom), 0);
    settle(nav);
}

void navigator_fit(struct navigator *nav, struct window window)
{
    struct window old = nav->window;
    nav->window = window;
    if (old.width != window.width || old.rows != window.rows || old.order != window.order ||
        old.chains != window.chains || old.split != window.split || old.blame != window.blame)
        arrange(nav, !nav->revealing || old.chains != window.chains);
}

void navigator_attach(struct navigator *nav, const struct analysis *analysis,
                      struct graph_kind kind, struct window window)
{
    graph_init(&nav->plain, analysis, kind);
    nav->graph = graph_of(nav, nav->wanted.folded);
    nav->window = window;
    go_to_bookmark(nav, &nav->wanted);
    arrange(nav, true);
}

void navigator_detach(struct navigator *nav)
{
    if (!nav->graph)
        return;
    if (nav->moved) {
        bookmark_free(&nav->wanted);
        nav->wanted = take_bookmark(nav);
    }
    nav->moved = false;
    nav->graph = NULL;
    graph_free(&nav->plain);
    graph_free(&nav->folded);
    layout_free(&nav->layout);
    ARRAY_FREE(nav->visited);
}

static void map_bookmark(struct bookmark *bookmark, const struct name_map *map)
{
    for (size_t i = 0; i < bookmark->zoom.count; i++)
        name_map_apply(map, &bookmark->zoom.items[i]);
    for (size_t i = 0; i < bookmark->cursor.count; i++)
        name_map_apply(map, &bookmark->cursor.items[i]);
}

void navigator_map_names(struct navigator *nav, const struct name_map *map)
{
    map_bookmark(&nav->wanted, map);
    for (size_t i = 0; i < nav->history.count; i++)
        map_bookmark(&nav->history.items[i], map);
}

void navigator_reset(struct navigator *nav)
{
    navigator_detach(nav);
    bookmark_free(&nav->wanted);
    for (size_t i = 0; i < nav->history.count; i++)
        bookmark_free(&nav->history.items[i]);
    ARRAY_FREE(nav->history);
    *nav = (struct navigator){0};
}

/* Moving */

void navigator_select(struct navigator *nav, uint32_t box)
{
    nav->cursor = layout_at(&nav->layout, box)->named;
    nav->box = box;
    nav->moved = true;
    scroll_to_cursor(nav);
}

/* A box without a cell is a stop only on the base, where no zoom could widen it. */
static bool is_stop(const struct navigator *nav, uint32_t box)
{
    return layout_at(&nav->layout, box)->parent == 0 || layout_box_width(&nav->layout, box) > 0;
}

bool navigator_sideways(struct navigator *nav, bool right)
{
    uint32_t row = navigator_box(nav)->row;
    for (uint32_t box = right ? nav->box + 1 : nav->box - 1;
         box < nav->layout.boxes.count && layout_at(&nav->layout, box)->row == row;
         box = right ? box + 1 : box - 1) {
        if (is_stop(nav, box)) {
            navigator_select(nav, box);
            return true;
        }
    }
    return false;
}

bool navigator_outward(struct navigator *nav)
{
    const struct box *box = navigator_box(nav);
    uint32_t visited = box->last < nav->visited.count ? nav->visited.items[box->last] : 0;
    uint32_t best = NO_ID;
    for (uint32_t id = box->first_child; id < box->first_child + box->child_count; id++) {
        uint32_t node = layout_at(&nav->layout, id)->node;
        /* Among siblings, a lower node is a heavier one. */
        if (best == NO_ID || node == visited || node < layout_at(&nav->layout, best)->node)
            best = id;
        if (node == visited)
            break;
    }
    if (best != NO_ID)
        navigator_select(nav, best);
    return best != NO_ID;
}

static void remember_visit(struct navigator *nav, uint32_t child)
{
    uint32_t parent = graph_at(nav->graph, child)->parent;
    while (nav->visited.count <= parent)
        ARRAY_PUSH(nav->visited, 0);
    nav->visited.items[parent] = child;
}

bool navigator_inward(struct navigator *nav, bool widen)
{
    const struct box *box = navigator_box(nav);
    if (box->parent != NO_ID) {
        remember_visit(nav, box->node);
        navigator_select(nav, box->parent);
        return true;
    }
    if (!widen || !navigator_zoomed(nav))
        return false;
    if (nav->zoom.count == 0) {
        remember_visit(nav, box->node);
        nav->cursor = graph_at(nav->graph, box->node)->parent;
    }
    nav->zoom = (struct zoom){nav->cursor, 0, 0};
    nav->moved = true;
    arrange(nav, !nav->revealing);
    return true;
}

void navigator_scroll(struct navigator *nav, int rows)
{
    int last = MAX((int)nav->layout.rows - (int)window_rows(nav), 0);
    uint32_t scroll = (uint32_t)CLAMP((int)nav->scroll + rows, 0, last);
    for (int i = 0; i < abs(rows); i++) {
        if (!(rows > 0 ? navigator_outward(nav) : navigator_inward(nav, false)))
            break;
    }
    /* Where the cursor's own tower ends below the window, it changes to one that goes on. */
    for (uint32_t id = nav->box; navigator_box(nav)->row < scroll && id < nav->layout.boxes.count;
         id++) {
        uint32_t row = layout_at(&nav->layout, id)->row;
        if (row >= MIN(scroll + SCROLL_MARGIN, nav->layout.rows - 1))
            navigator_select(nav, id);
    }
    nav->scroll = scroll;
    settle(nav);
}

/* Zooming */

struct zoom navigator_zoom_of_cursor(const struct navigator *nav)
{
    const struct box *box = navigator_box(nav);
    if (nav->box == 0)
        return nav->zoom;
    if (box->kind != BOX_BLOCK)
        return (struct zoom){nav->cursor, 0, 0};
    uint32_t parent = graph_at(nav->graph, box->node)->parent;
    return (struct zoom){parent, box->node - graph_at(nav->graph, parent)->first_child, box->count};
}

bool navigator_zoom(struct navigator *nav, struct zoom zoom)
{
    if (zoom_equal(zoom, nav->zoom))
        return false;
    ARRAY_PUSH(nav->history, take_bookmark(nav));
    nav->zoom = zoom;
    nav->scroll = 0;
    nav->revealing = false;
    nav->moved = true;
    if (!zoom_contains(nav->graph, zoom, nav->cursor))
        nav->cursor = zoom.node;
    arrange(nav, true);
    return true;
}

static void pop_bookmark(struct navigator *nav)
{
    go_to_bookmark(nav, &ARRAY_LAST(nav->history));
    bookmark_free(&ARRAY_LAST(nav->history));
    nav->history.count--;
    nav->revealing = false;
    nav->moved = true;
}

bool navigator_back(struct navigator *nav)
{
    if (nav->history.count == 0 && !navigator_zoomed(nav))
        return false;
    if (nav->history.count == 0) {
        nav->zoom = (struct zoom){GRAPH_ROOT, 0, 0};
        nav->moved = true;
        arrange(nav, true);
        return true;
    }
    nav->graph = graph_of(nav, ARRAY_LAST(nav->history).folded);
    nav->visited.count = 0;
    pop_bookmark(nav);
    arrange(nav, true);
    return true;
}

static bool shows(const struct navigator *nav, uint32_t node)
{
    bool exact = false;
    uint32_t box = layout_find(&nav->layout, nav->graph, node, &exact);
    return exact && layout_at(&nav->layout, box)->kind != BOX_BLOCK &&
           layout_box_width(&nav->layout, box) > 0;
}

/* What a node's width is in proportion to, in the pane where it is widest. */
static double extent_of(const struct navigator *nav, uint32_t node)
{
    const struct graph_node *at = graph_at(nav->graph, node);
    if (!nav->window.split)
        return at->size;
    return MAX(analysis_amount(nav->graph->analysis, at->total, SIDE_BASE),
               analysis_amount(nav->graph->analysis, at->total, SIDE_MAIN));
}

/* The extent of the largest zoom in which `node` has this many cells. */
static double widest_zoom(const struct navigator *nav, uint32_t node, int cells)
{
    int width = MAX(nav->window.width, 1);
    return extent_of(nav, node) * width / MIN(cells, width);
}

/* The node on its parent, with as many of its nearest siblings as leave it readable. */
static struct zoom zoom_among_siblings(const struct navigator *nav, uint32_t node)
{
    const struct graph *graph = nav->graph;
    uint32_t parent = graph_at(graph, node)->parent;
    uint32_t eldest = graph_at(graph, parent)->first_child;
    double room = widest_zoom(nav, node, READABLE_WIDTH) - extent_of(nav, node);
    uint32_t first = node;
    uint32_t end = node + 1;
    while (first > eldest && extent_of(nav, first - 1) <= room / 2)
        room -= extent_of(nav, --first);
    while (end < eldest + graph_at(graph, parent)->child_count && extent_of(nav, end) <= room)
        room -= extent_of(nav, end++);
    return (struct zoom){parent, first - eldest, end - first};
}

static bool is_in_library(const struct navigator *nav, uint32_t node)
{
    return blame_role_of(nav->window.blame, nav->graph, node) == BLAME_LIBRARY;
}

/* A zoom that shows `node`, which is not the root, with at least its parent for context. */
static struct zoom zoom_around(const struct navigator *nav, uint32_t node)
{
    uint32_t base = node;
    for (int callers = 0; base != GRAPH_ROOT; callers++) {
        uint32_t parent = graph_at(nav->graph, base)->parent;
        int cells = callers < CONTEXT_ROWS ? VISIBLE_WIDTH : READABLE_WIDTH;
        if (extent_of(nav, parent) > widest_zoom(nav, node, cells) ||
            (base != node && is_in_library(nav, base) && !is_in_library(nav, parent)))
            break;
        base = parent;
    }
    return base == node ? zoom_among_siblings(nav, node) : (struct zoom){base, 0, 0};
}

void navigator_reveal(struct navigator *nav, uint32_t node)
{
    if (nav->revealing) {
        pop_bookmark(nav);
        arrange(nav, false);
    }
    nav->moved = true;
    if (!shows(nav, node)) {
        ARRAY_PUSH(nav->history, take_bookmark(nav));
        nav->revealing = true;
        nav->zoom = node == GRAPH_ROOT ? (struct zoom){GRAPH_ROOT, 0, 0} : zoom_around(nav, node);
        nav->cursor = node;
        nav->scroll = 0;
        arrange(nav, false);
    }
    nav->cursor = node;
    settle(nav);
}
