/* The flame graph, or upside down the icicle graph; of a comparison, one for each side. */
#include "layout/shorten.h"
#include "query/summary.h"
#include "tui/widgets/flame_pane.h"
#include "tui/widgets/hot_list.h"

struct flame {
    struct flame_pane pane;
    struct hot_list hot;
    enum panes panes; /* a plain profile is an overlay of one side */
    struct region region;
    bool reversed;
    bool touched; /* the user has taken the cursor over */
};

enum {
    LEAST_STACKED_ROWS = 6,
    NAME_WIDTH = 24,
    THIN_WIDTH = 3,
    ABSENCE_WIDTH = 15, /* of the words around the name */
};

/* Where a side's graph goes. In a split view, the row above it is its heading. */
static struct region pane_region(enum panes panes, struct region whole, enum side side)
{
    struct region part = whole;
    if (panes == PANES_SIDE) {
        part.width = (whole.width - 1) / 2;
        part.x += side == SIDE_MAIN ? whole.width - part.width : 0;
    } else if (panes == PANES_STACKED) {
        part.height = whole.height / 2;
        part.y += side == SIDE_MAIN ? whole.height - part.height : 0;
    }
    part.y += panes != PANES_OVERLAY;
    part.height -= panes != PANES_OVERLAY;
    return part;
}

static enum panes panes_of(const struct scene *scene, struct region region)
{
    enum panes panes = panes_for_width(scene->show.panes, region.width);
    int least = panes == PANES_STACKED ? LEAST_STACKED_ROWS : 2;
    return scene->answer.analysis.comparison && region.height >= least ? panes : PANES_OVERLAY;
}

static struct window window_of(const struct flame *flame, const struct scene *scene)
{
    struct region part = pane_region(flame->panes, flame->region, SIDE_MAIN);
    bool folds_libraries = scene->show.chains == CHAINS_AUTO && !scene->unattended;
    return (struct window){part.width,
                           part.height,
                           scene->show.order,
                           scene->show.chains,
                           flame->panes != PANES_OVERLAY,
                           folds_libraries ? flame->pane.blame : NULL};
}

/* Goes to the zoom that was asked for at the start. While loading, it may not be there yet. */
static void take_up_zoom(struct flame *flame, struct scene *scene)
{
    struct navigator *nav = &flame->pane.nav;
    struct zoom zoom;
    struct error error;
    if (zoom_parse(nav->graph, scene->show.zoom, &zoom, &error)) {
        navigator_zoom(nav, zoom);
        scene->show.zoom = NULL;
    }
}

static void attach(struct flame *flame, struct scene *scene)
{
    struct navigator *nav = &flame->pane.nav;
    if (flame->reversed != scene->answer.analysis.shape.reversed)
        navigator_reset(nav);
    flame->reversed = scene->answer.analysis.shape.reversed;
    struct graph_kind kind = {.upward = flame->reversed, .centre = ROOT_NAME};
    navigator_attach(nav, &scene->answer.analysis, kind, window_of(flame, scene));
    if (scene->show.zoom)
        take_up_zoom(flame, scene);
    if (!flame->touched && !scene->answer.analysis.comparison)
        flame_pane_show_heat(&flame->pane);
}

static void prepare(void *state, struct scene *scene, struct region region)
{
    struct flame *flame = state;
    flame->pane.inverted = scene->show.inverted;
    flame->pane.blame = scene->answer.palette.blame;
    flame->panes = panes_of(scene, region);
    flame->region = (struct region){0, 0, region.width, region.height};
    if (flame->pane.nav.graph)
        navigator_fit(&flame->pane.nav, window_of(flame, scene));
    else
        attach(flame, scene);
    if (!scene->answer.analysis.comparison && !scene->unattended)
        hot_list_fit(&flame->hot, &flame->pane);
}

/* The list is at the far end from the root. */
static struct region hot_region(const struct flame *flame, struct region whole)
{
    whole.y += flame->pane.inverted ? whole.height - flame->hot.rows : 0;
    whole.height = flame->hot.rows;
    return whole;
}

static void release(void *state)
{
    struct flame *flame = state;
    flame_pane_release(&flame->pane);
    hot_list_release(&flame->hot);
}

static void destroy(void *state)
{
    navigator_reset(&((struct flame *)state)->pane.nav);
}

static void draw_heading(const struct flame *flame, const struct scene *scene, enum side side,
                         struct pen pen)
{
    const struct navigator *nav = &flame->pane.nav;
    const struct analysis *analysis = &scene->answer.analysis;
    struct pen rule = pen;
    pen_role(&rule, ROLE_DIM);
    pen_fill(&rule, U'─');
    pen_take(&pen, 1);
    pen_say(&pen, ROLE_STRONG, side == SIDE_BASE ? " before " : " after ");
    struct buffer text = {0};
    double amount = analysis_amount(analysis, layout_costs(&nav->layout, 0), side);
    buffer_printf(&text, "%s ", format_amount(amount, analysis->selection.unit).text);
    pen_say(&pen, ROLE_DIM, buffer_string(&text));
    struct cells cells = layout_cells(&nav->layout, navigator_box(nav)->whole[side]);
    if (!scene->printing && cells.right - cells.left < THIN_WIDTH) {
        buffer_set(&text, SPAN("· "));
        shorten(&text,
                navigator_box(nav)->kind == BOX_BLOCK ? SPAN("the block")
                                                      : graph_name(nav->graph, nav->cursor),
                CLAMP(pen_room(&pen) - ABSENCE_WIDTH, 1, NAME_WIDTH));
        buffer_add(&text, layout_costs(&nav->layout, nav->box).side[side].weight ? " is too thin "
                                                                                 : " is absent ");
        pen_say(&pen, ROLE_WARNING, buffer_string(&text));
    }
    buffer_free(&text);
}

static void draw(void *state, const struct scene *scene, struct canvas *canvas,
                 struct region region)
{
    const struct flame *flame = state;
    if (flame->hot.rows && !scene->printing)
        hot_list_draw(&flame->hot, &flame->pane, &scene->answer, &scene->search.matches, canvas,
                      hot_region(flame, region));
    flame_pane_draw(&flame->pane, scene, true, SIDE_MAIN, canvas,
                    pane_region(flame->panes, region, SIDE_MAIN));
    if (flame->panes == PANES_OVERLAY)
        return;
    struct region before = pane_region(flame->panes, region, SIDE_BASE);
    flame_pane_draw(&flame->pane, scene, true, SIDE_BASE, canvas, before);
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        struct region part = pane_region(flame->panes, region, side);
        part.y--;
        draw_heading(flame, scene, side,
                     pen_in(canvas, (struct region){part.x, part.y, part.width, 1}, 0));
    }
    for (int row = 0; flame->panes == PANES_SIDE && row < region.height; row++) {
        struct pen pen = pen_in(canvas, region, row);
        pen_take(&pen, before.width);
        pen_say(&pen, ROLE_DIM, "│");
    }
}

static void describe(void *state, const struct scene *scene, struct view_status *out)
{
    static const struct hint hints[] = {
        {ACTION_OPEN, "zoom"},         {ACTION_SEARCH, "search"},  {ACTION_HOTTEST, "hottest"},
        {ACTION_SELF, "self"},         {ACTION_INVERT, "icicle"},  {ACTION_WRITE, "save"},
        {ACTION_REVERSE, "bottom-up"}, {ACTION_COLORS, "colours"}, {ACTION_NONE, NULL},
    };
    const struct flame *flame = state;
    flame_pane_describe(&flame->pane, scene, out);
    static const struct hint diff_hints[] = {
        {ACTION_NEXT_CHANGE, "next change"},
        {ACTION_PANES, "layout"},
        {ACTION_OPEN, "zoom"},
        {ACTION_SELF, "self"},
        {ACTION_NORMALIZE, "normalize"},
        {ACTION_SEARCH, "search"},
        {ACTION_SWAP, "swap"},
        {ACTION_WRITE, "save"},
        {ACTION_NONE, NULL},
    };
    out->hints = scene->answer.analysis.comparison ? diff_hints : hints;
}

static bool act(void *state, struct scene *scene, enum action action)
{
    struct flame *flame = state;
    flame->touched = true;
    return flame_pane_act(&flame->pane, scene, action);
}

static void point(void *state, struct scene *scene, struct key key)
{
    struct flame *flame = state;
    if (key.code != INPUT_PRESS && key.code != INPUT_DOUBLE_PRESS)
        return;
    flame->touched = true;
    if (hot_list_click(&flame->hot, &flame->pane, key.x,
                       key.y - hot_region(flame, flame->region).y))
        return;
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        struct region part = pane_region(flame->panes, flame->region, side);
        if (!region_contains(part, key.x, key.y))
            continue;
        if (flame_pane_click(&flame->pane, side, key.x - part.x, key.y - part.y) &&
            key.code == INPUT_DOUBLE_PRESS)
            flame_pane_act(&flame->pane, scene, ACTION_OPEN);
        return;
    }
}

static uint32_t function(const void *state)
{
    return flame_pane_function(&((const struct flame *)state)->pane);
}

static void go_to(void *state, struct scene *scene, uint32_t name)
{
    (void)scene;
    struct flame *flame = state;
    struct navigator *nav = &flame->pane.nav;
    if (function(flame) == name)
        return;
    uint32_t node = graph_find_function(nav->graph, nav->zoom.node, name);
    if (node == NO_ID)
        node = graph_find_function(nav->graph, GRAPH_ROOT, name);
    if (node != NO_ID)
        navigator_reveal(nav, node);
    flame->touched = true;
}

static struct selected_stack stack(const void *state)
{
    const struct navigator *nav = &((const struct flame *)state)->pane.nav;
    return (struct selected_stack){nav->graph, navigator_zoom_of_cursor(nav).node};
}

static void trail(const void *state, struct buffer *out, int columns)
{
    flame_pane_trail(&((const struct flame *)state)->pane, out, columns);
}

static void present(void *state, struct scene *scene, struct presentation *show)
{
    struct navigator *nav = &((struct flame *)state)->pane.nav;
    if (!navigator_zoomed(nav))
        return;
    struct buffer zoom = {0};
    zoom_append(&zoom, nav->graph, nav->zoom);
    show->zoom = scene_keep(scene, buffer_span(&zoom));
    if (navigator_needs_folding(nav))
        show->chains = CHAINS_FOLD;
    buffer_free(&zoom);
}

static int height(const void *state)
{
    const struct flame *flame = state;
    int rows = (int)flame->pane.nav.layout.rows + (flame->panes != PANES_OVERLAY);
    return rows * (flame->panes == PANES_STACKED ? 2 : 1);
}

static void map_names(void *state, const struct name_map *map)
{
    navigator_map_names(&((struct flame *)state)->pane.nav, map);
}

const struct view flame_view = {
    .title = "Flame",
    .size = sizeof(struct flame),
    .prepare = prepare,
    .release = release,
    .destroy = destroy,
    .draw = draw,
    .describe = describe,
    .act = act,
    .point = point,
    .function = function,
    .go_to = go_to,
    .map_names = map_names,
    .stack = stack,
    .trail = trail,
    .present = present,

    .height = height,
};
