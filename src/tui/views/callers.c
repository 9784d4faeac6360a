/* One function in the middle, all its callers on one side and all its callees on the other. */
#include "base/text.h"
#include "tui/widgets/flame_pane.h"

enum {
    CAPTION_GAP = 2 /* rows left for the labels of narrow frames */
};

enum half {
    CALLEES,
    CALLERS,
    HALVES,
};

struct sandwich {
    struct flame_pane panes[HALVES]; /* both have the function as their root */
    struct region regions[HALVES];   /* within the view; they share the middle row */
    int needs[HALVES];               /* the rows that each would fill, with its caption */
    struct window measured;          /* the window that this was found for */
    enum half focus;
    uint32_t centre; /* a name; ROOT_NAME until one is chosen */
    uint32_t shown;  /* the centre that the panes have */
    bool self_only;
    ARRAY(uint32_t) history;
};

static void release(void *state)
{
    for (enum half half = 0; half < HALVES; half++)
        flame_pane_release(&((struct sandwich *)state)->panes[half]);
}

static void reset(struct sandwich *sandwich)
{
    release(sandwich);
    for (enum half half = 0; half < HALVES; half++)
        navigator_reset(&sandwich->panes[half].nav);
    sandwich->focus = CALLEES;
}

static void destroy(void *state)
{
    struct sandwich *sandwich = state;
    reset(sandwich);
    ARRAY_FREE(sandwich->history);
}

static void fit_half(struct sandwich *sandwich, enum half half, struct scene *scene,
                     struct region region, int rows)
{
    struct flame_pane *pane = &sandwich->panes[half];
    pane->inverted = scene->show.inverted != (half == CALLERS);
    pane->all_lit = half == CALLERS;
    sandwich->regions[half] =
        (struct region){0, pane->inverted ? region.height - rows : 0, region.width, rows};
    struct window window = {region.width, rows, scene->show.order, scene->show.chains, false, NULL};
    struct graph_kind kind = {.upward = half == CALLERS, .centre = sandwich->shown};
    kind.self_only = kind.upward && sandwich->self_only;
    if (pane->nav.graph)
        navigator_fit(&pane->nav, window);
    else
        navigator_attach(&pane->nav, &scene->answer.analysis, kind, window);
}

/* Not after every key, so that the centre stays in place while a half is zoomed. */
static void measure(struct sandwich *sandwich, struct scene *scene, struct region region)
{
    struct window *old = &sandwich->measured;
    if (sandwich->panes[CALLEES].nav.graph && old->width == region.width &&
        old->rows == region.height && old->chains == scene->show.chains)
        return;
    *old =
        (struct window){.width = region.width, .rows = region.height, .chains = scene->show.chains};
    for (enum half half = 0; half < HALVES; half++) {
        fit_half(sandwich, half, scene, region, region.height);
        sandwich->needs[half] = (int)MIN(sandwich->panes[half].nav.layout.rows, INT16_MAX) + 1;
    }
}

/* Half of them, unless one side needs more and the other can spare some. */
static int rows_for_callees(const int needs[HALVES], int height)
{
    int half = (height + 1) / 2;
    int left_by_callers = height + 1 - needs[CALLERS];
    return CLAMP(half, MIN(needs[CALLEES], left_by_callers), MAX(needs[CALLEES], left_by_callers));
}

static void prepare(void *state, struct scene *scene, struct region region)
{
    struct sandwich *sandwich = state;
    const struct function *centre =
        functions_find(&scene->answer.analysis.functions, sandwich->centre);
    uint32_t name = centre ? centre->name : scene->answer.palette.hottest_name;
    centre = functions_find(&scene->answer.analysis.functions, name);
    bool self_only = scene->show.self && centre && costs_any(centre->self);
    if (name != sandwich->shown || self_only != sandwich->self_only)
        reset(sandwich);
    sandwich->shown = name;
    sandwich->self_only = self_only;

    measure(sandwich, scene, region);
    if (scene->unattended)
        region.height = MIN(region.height, sandwich->needs[CALLEES] + sandwich->needs[CALLERS] - 1);
    int rows = rows_for_callees(sandwich->needs, region.height);
    fit_half(sandwich, CALLEES, scene, region, rows);
    fit_half(sandwich, CALLERS, scene, region, region.height - rows + 1);
}

static bool on_centre(const struct sandwich *sandwich)
{
    return sandwich->panes[sandwich->focus].nav.cursor == GRAPH_ROOT;
}

static void draw_caption(const struct sandwich *sandwich, enum half half, struct canvas *canvas,
                         struct region region)
{
    static const char *const captions[HALVES][2] = {{" no callees ", " callees "},
                                                    {" no callers ", " callers "}};
    const struct flame_pane *pane = &sandwich->panes[half];
    uint32_t rows = pane->nav.layout.rows;
    if (rows >= (uint32_t)region.height)
        return;
    int distance = MIN((int)rows + CAPTION_GAP, region.height - 1);
    struct pen pen =
        pen_in(canvas, region, pane->inverted ? distance : region.height - 1 - distance);
    const char *caption = half == CALLERS && sandwich->self_only ? " callers of its self weight "
                                                                 : captions[half][rows > 1];
    pen = pen_take_end(&pen, text_width(span_of(caption)));
    pen_say(&pen, ROLE_DIM, caption);
}

static void draw(void *state, const struct scene *scene, struct canvas *canvas,
                 struct region region)
{
    const struct sandwich *sandwich = state;
    /* The half with the cursor comes last, as the two share a row. */
    for (int i = 1; i >= 0; i--) {
        enum half half = (enum half)(sandwich->focus ^ (unsigned)i);
        struct region part = sandwich->regions[half];
        part.y += region.y;
        draw_caption(sandwich, half, canvas, part);
        flame_pane_draw(&sandwich->panes[half], scene, half == sandwich->focus, SIDE_MAIN, canvas,
                        part);
    }
    if (on_centre(sandwich) || scene->printing || sandwich->panes[sandwich->focus].nav.box == 0)
        return;
    const struct flame_pane *callees = &sandwich->panes[CALLEES];
    struct region part = sandwich->regions[CALLEES];
    struct region middle = {0, region.y + part.y + (callees->inverted ? 0 : part.height - 1),
                            region.width, 1};
    flame_pane_draw_base(callees, scene, canvas, middle);
}

static void describe(void *state, const struct scene *scene, struct view_status *out)
{
    /* On the centre, which way is which matters most: the captions give way to tall graphs. */
    static const struct hint upright[] = {
        {ACTION_DOWN, "callers"}, {ACTION_UP, "callees"}, {ACTION_BACK, "back"},
        {ACTION_SELF, "self"},    {ACTION_NONE, NULL},
    };
    static const struct hint inverted[] = {
        {ACTION_UP, "callers"}, {ACTION_DOWN, "callees"}, {ACTION_BACK, "back"},
        {ACTION_SELF, "self"},  {ACTION_NONE, NULL},
    };
    static const struct hint elsewhere[] = {
        {ACTION_OPEN, "re-centre"}, {ACTION_BACK, "back"},   {ACTION_SELF, "self"},
        {ACTION_SEARCH, "search"},  {ACTION_FOCUS, "focus"}, {ACTION_NONE, NULL},
    };
    const struct sandwich *sandwich = state;
    const struct hint *ways = scene->show.inverted ? inverted : upright;
    flame_pane_describe(&sandwich->panes[sandwich->focus], scene, out);
    out->hints = on_centre(sandwich) ? ways : elsewhere;
}

static uint32_t function(const void *state)
{
    const struct sandwich *sandwich = state;
    return flame_pane_function(&sandwich->panes[sandwich->focus]);
}

static void go_to(void *state, struct scene *scene, uint32_t name)
{
    (void)scene;
    struct sandwich *sandwich = state;
    if (name == sandwich->shown)
        reset(sandwich); /* the cursor may have left the centre */
    else if (sandwich->centre != ROOT_NAME)
        ARRAY_PUSH(sandwich->history, sandwich->shown);
    sandwich->centre = name;
}

static bool act(void *state, struct scene *scene, enum action action)
{
    struct sandwich *sandwich = state;
    struct flame_pane *pane = &sandwich->panes[sandwich->focus];
    bool up = action == ACTION_UP || action == ACTION_PAGE_UP || action == ACTION_TOP ||
              action == ACTION_SCROLL_UP;
    bool down = action == ACTION_DOWN || action == ACTION_PAGE_DOWN || action == ACTION_BOTTOM ||
                action == ACTION_SCROLL_DOWN;
    bool at_rest = on_centre(sandwich) && !navigator_zoomed(&pane->nav);
    bool seeking = action == ACTION_NEXT_MATCH || action == ACTION_PREVIOUS_MATCH;
    if ((at_rest && (pane->inverted ? up : down)) ||
        (action == ACTION_HOTTEST && sandwich->focus == CALLERS) ||
        (seeking && !search_reaches(&scene->search.matches, pane->nav.graph, GRAPH_ROOT))) {
        navigator_zoom(&pane->nav, (struct zoom){GRAPH_ROOT, 0, 0});
        navigator_select(&pane->nav, 0);
        sandwich->focus = sandwich->focus == CALLERS ? CALLEES : CALLERS;
        pane = &sandwich->panes[sandwich->focus];
    }
    if (action == ACTION_OPEN && function(sandwich) != NO_ID) {
        sandwich->centre = sandwich->shown;
        go_to(sandwich, scene, function(sandwich));
        return true;
    }
    if (action == ACTION_BACK && !navigator_zoomed(&pane->nav)) {
        if (sandwich->history.count == 0)
            return false;
        sandwich->centre = sandwich->history.items[--sandwich->history.count];
        return true;
    }
    return action != ACTION_NEXT_CHANGE && action != ACTION_PREVIOUS_CHANGE &&
           flame_pane_act(pane, scene, action);
}

static void point(void *state, struct scene *scene, struct key key)
{
    struct sandwich *sandwich = state;
    for (enum half half = 0;
         half < HALVES && (key.code == INPUT_PRESS || key.code == INPUT_DOUBLE_PRESS); half++) {
        struct region region = sandwich->regions[half];
        if (!region_contains(region, key.x, key.y) ||
            !flame_pane_click(&sandwich->panes[half], SIDE_MAIN, key.x, key.y - region.y))
            continue;
        sandwich->focus = half;
        navigator_select(&sandwich->panes[half == CALLERS ? CALLEES : CALLERS].nav, 0);
        if (key.code == INPUT_DOUBLE_PRESS)
            act(sandwich, scene, ACTION_OPEN);
        return;
    }
}

static struct selected_stack stack(const void *state)
{
    const struct sandwich *sandwich = state;
    const struct navigator *nav = &sandwich->panes[sandwich->focus].nav;
    return (struct selected_stack){nav->graph, navigator_zoom_of_cursor(nav).node};
}

static void trail(const void *state, struct buffer *out, int columns)
{
    const struct sandwich *sandwich = state;
    flame_pane_trail(&sandwich->panes[sandwich->focus], out, columns);
}

static void present(void *state, struct scene *scene, struct presentation *show)
{
    uint32_t name = ((const struct sandwich *)state)->shown;
    show->select = name == ROOT_NAME ? NULL : answer_name(&scene->answer, name).data;
}

static int height(const void *state)
{
    const struct region *regions = ((const struct sandwich *)state)->regions;
    return regions[CALLEES].height + regions[CALLERS].height - 1;
}

static void map_names(void *state, const struct name_map *map)
{
    struct sandwich *sandwich = state;
    name_map_apply(map, &sandwich->centre);
    name_map_apply(map, &sandwich->shown);
    for (size_t i = 0; i < sandwich->history.count; i++)
        name_map_apply(map, &sandwich->history.items[i]);
    for (enum half half = 0; half < HALVES; half++)
        navigator_map_names(&sandwich->panes[half].nav, map);
}

const struct view callers_view = {
    .title = "Callers",
    .size = sizeof(struct sandwich),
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
