/* The flame graph, or upside down the icicle graph. */
#include "tui/flame_pane.h"

struct flame {
    struct flame_pane pane;
    bool reversed;
    bool touched; /* the user has taken the cursor over */
};

static struct window window_of(const struct scene *scene, struct region region)
{
    return (struct window){region.width, region.height, scene->show.order, scene->show.chains,
                           false};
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

static void prepare(void *state, struct scene *scene, struct region region)
{
    struct flame *flame = state;
    struct navigator *nav = &flame->pane.nav;
    flame->pane.inverted = scene->show.inverted;
    if (nav->graph) {
        navigator_fit(nav, window_of(scene, region));
        return;
    }
    if (flame->reversed != scene->analysis.reversed)
        navigator_reset(nav);
    flame->reversed = scene->analysis.reversed;
    struct graph_kind kind = {.upward = flame->reversed, .centre = ROOT_NAME};
    navigator_attach(nav, &scene->analysis, kind, window_of(scene, region));
    if (scene->show.zoom)
        take_up_zoom(flame, scene);
    if (!flame->touched)
        flame_pane_show_heat(&flame->pane);
}

static void release(void *state)
{
    flame_pane_release(&((struct flame *)state)->pane);
}

static void destroy(void *state)
{
    navigator_reset(&((struct flame *)state)->pane.nav);
}

static void draw(void *state, const struct scene *scene, struct canvas *canvas,
                 struct region region)
{
    const struct flame *flame = state;
    flame_pane_draw(&flame->pane, scene, true, SIDE_MAIN, canvas, region);
}

static void describe(void *state, const struct scene *scene, struct surroundings *out)
{
    static const struct hint hints[] = {
        {ACTION_OPEN, "zoom"},         {ACTION_SEARCH, "search"},  {ACTION_HOTTEST, "hottest"},
        {ACTION_SELF, "self"},         {ACTION_INVERT, "icicle"},  {ACTION_WRITE, "save"},
        {ACTION_REVERSE, "bottom-up"}, {ACTION_COLORS, "colours"}, {ACTION_NONE, NULL},
    };
    const struct flame *flame = state;
    flame_pane_describe(&flame->pane, scene, out);
    out->hints = hints;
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
    if (flame_pane_click(&flame->pane, SIDE_MAIN, key.x, key.y) && key.code == INPUT_DOUBLE_PRESS)
        flame_pane_act(&flame->pane, scene, ACTION_OPEN);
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
    return (int)((const struct flame *)state)->pane.nav.layout.rows;
}

const struct view flame_view = {
    .name = "flame",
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
    .stack = stack,
    .trail = trail,
    .present = present,
    .height = height,
};
