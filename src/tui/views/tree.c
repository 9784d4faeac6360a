/* The call tree as an outline with numbers. It needs nothing of a terminal but a cursor. */
#include <stdio.h>

#include "query/compare/noise.h"
#include "tui/views/view.h"
#include "tui/widgets/columns.h"
#include "tui/widgets/outline.h"

/* Without a user to open nodes, all that hold this share are opened. */
#define UNATTENDED_SHARE 0.01

struct tree {
    struct outline outline;
    bool upward;
};

/* A tree has no zoom, but opens at the stack that one names. While loading, it may not be there. */
static void take_up_zoom(struct outline *outline, struct scene *scene)
{
    struct zoom zoom;
    struct error error;
    if (zoom_parse(&outline->graph, scene->show.zoom, &zoom, &error)) {
        outline_reveal(outline, zoom.node);
        scene->show.zoom = NULL;
    }
}

static void prepare(void *state, struct scene *scene, struct region region)
{
    struct tree *tree = state;
    struct outline *outline = &tree->outline;
    struct graph_kind kind = {.upward = scene->answer.analysis.shape.reversed,
                              .fold_recursion = scene->show.chains == CHAINS_FOLD};
    if (kind.upward != tree->upward)
        outline_reset(outline);
    else if (kind.fold_recursion != outline->graph.kind.fold_recursion ||
             outline->order != scene->show.order)
        outline_detach(outline);
    tree->upward = kind.upward;
    outline->order = scene->show.order;
    list_fit(&outline->list, outline->rows.count, region.height - 1);
    if (outline->graph.analysis)
        return;
    outline_attach(outline, &scene->answer.analysis, kind);
    if (scene->show.zoom)
        take_up_zoom(outline, scene);
    if (scene->unattended)
        outline_open_all(outline, graph_at(&outline->graph, GRAPH_ROOT)->size * UNATTENDED_SHARE);
}

static void release(void *state)
{
    outline_detach(&((struct tree *)state)->outline);
}

static void destroy(void *state)
{
    outline_reset(&((struct tree *)state)->outline);
}

static struct figures figures_of(const struct scene *scene, struct graph *graph, uint32_t id)
{
    struct costs self = graph_self(graph, id);
    const struct graph_node *node = graph_at(graph, id);
    struct figures figures = {node->name, self, node->total, VERDICT_NOISE};
    if (scene->answer.analysis.comparison)
        figures.verdict =
            noise_judge_frame(&scene->answer.analysis, scene->show.self ? self : node->total,
                              node->name, presentation_measure(&scene->show));
    return figures;
}

/* Deep rows would be indented off the screen, so the indentation slides with the cursor. */
static void draw_branch(const struct scene *scene, struct outline *outline, struct outline_row row,
                        struct pen *pen)
{
    const struct graph_node *node = graph_open(&outline->graph, row.node);
    int most = pen_room(pen) / 3;
    int cursor_depth = (int)graph_at(&outline->graph, outline_current(outline).node)->depth;
    int slide = scene->printing ? 0 : MAX(cursor_depth + 1 - most, 0);
    int indent = (int)node->depth - slide;
    pen_role(pen, ROLE_DIM);
    pen_repeat(pen, indent < 0 ? U'‹' : ' ', indent < 0 ? 1 : MIN(indent, most));
    if (indent > most)
        pen_printf(pen, "%u", node->depth);
    bool hides_match =
        !row.open && search_reaches(&scene->search.matches, &outline->graph, row.node);
    const char *marker = row.open ? "▾ " : "▸ ";
    pen_say(pen, hides_match ? ROLE_FOUND : ROLE_DIM, node->child_count ? marker : "  ");
    char repeats[32] = "";
    if (node->repeats > 1)
        snprintf(repeats, sizeof repeats, " ×%u", node->repeats);
    columns_draw_name(&scene->answer.analysis, &scene->search.matches, node->frame, 0, repeats,
                      pen);
}

static void draw(void *state, const struct scene *scene, struct canvas *canvas,
                 struct region region)
{
    struct outline *outline = &((struct tree *)state)->outline;
    struct pen heading = pen_in(canvas, region, 0);
    columns_draw_heading(&scene->answer, &scene->show, &heading);
    size_t top = scene->printing ? 0 : outline->list.top;
    for (int y = 1; y < region.height && top + (size_t)y <= outline->rows.count; y++) {
        size_t index = top + (size_t)y - 1;
        struct figures figures =
            figures_of(scene, &outline->graph, outline->rows.items[index].node);
        struct pen pen = pen_in(canvas, region, y);
        columns_draw(&scene->answer, &scene->show, &figures, &pen);
        draw_branch(scene, outline, outline->rows.items[index], &pen);
        if (index == outline->list.cursor && !scene->printing)
            columns_draw_cursor(&scene->answer.analysis, pen_in(canvas, region, y));
    }
}

static void describe(void *state, const struct scene *scene, struct view_status *out)
{
    static const struct hint hints[] = {
        {ACTION_OPEN, "open"},     {ACTION_HOTTEST, "heaviest path"}, {ACTION_REVERSE, "bottom-up"},
        {ACTION_SEARCH, "search"}, {ACTION_CHAINS, "fold recursion"}, {ACTION_NONE, NULL},
    };
    struct outline *outline = &((struct tree *)state)->outline;
    detail_of_node(&out->detail, &outline->graph, outline_current(outline).node, scene->show.self);
    out->hints = hints;
}

static uint32_t heaviest_end(struct graph *graph, uint32_t node)
{
    while (graph_open(graph, node)->child_count > 0) {
        const struct graph_node *at = graph_at(graph, node);
        if (analysis_size(graph->analysis, at->rest) > graph_at(graph, at->first_child)->size)
            break;
        node = at->first_child;
    }
    return node;
}

static void reveal(struct outline *outline, struct scene *scene, uint32_t node,
                   const char *otherwise)
{
    if (node != NO_ID)
        outline_reveal(outline, node);
    else if (otherwise)
        message_say(&scene->message, ROLE_WARNING, "%s", otherwise);
}

static void go_to_change(struct outline *outline, struct scene *scene, bool forward)
{
    const struct change *change =
        change_tour_step(&scene->changes, &scene->answer.analysis, forward, &scene->message);
    reveal(outline, scene, change ? change_in_graph(change, &outline->graph) : NO_ID, NULL);
}

static bool act(void *state, struct scene *scene, enum action action)
{
    struct outline *outline = &((struct tree *)state)->outline;
    struct graph *graph = &outline->graph;
    struct outline_row row = outline_current(outline);
    bool branches = graph_open(graph, row.node)->child_count > 0;
    if (action == ACTION_RIGHT && row.open && branches)
        action = ACTION_DOWN;
    switch (action) {
    case ACTION_OPEN:
    case ACTION_MARK:
    case ACTION_RIGHT:
        outline_set_open(outline, !row.open && branches);
        return true;
    case ACTION_LEFT:
        if (row.open && branches)
            outline_set_open(outline, false);
        else
            reveal(outline, scene, graph_at(graph, row.node)->parent, NULL);
        return true;
    case ACTION_HOTTEST:
        outline_reveal(outline, heaviest_end(graph, row.node));
        return true;
    case ACTION_NEXT_MATCH:
    case ACTION_PREVIOUS_MATCH:
        reveal(outline, scene,
               search_step(&scene->search.matches, graph, row.node, action == ACTION_NEXT_MATCH),
               "Nothing here matches");
        return true;
    case ACTION_NEXT_CHANGE:
    case ACTION_PREVIOUS_CHANGE:
        go_to_change(outline, scene, action == ACTION_NEXT_CHANGE);
        return true;
    case ACTION_CHAINS:
        scene->show.chains = scene->show.chains == CHAINS_FOLD ? CHAINS_AUTO : CHAINS_FOLD;
        return true;
    case ACTION_RESET:
        outline_reset(outline);
        return true;
    default:
        if (!list_move(&outline->list, action))
            return false;
        outline_follow_list(outline);
        return true;
    }
}

static void point(void *state, struct scene *scene, struct key key)
{
    struct outline *outline = &((struct tree *)state)->outline;
    if ((key.code != INPUT_PRESS && key.code != INPUT_DOUBLE_PRESS) ||
        !list_click(&outline->list, key.y - 1))
        return;
    outline_follow_list(outline);
    if (key.code == INPUT_DOUBLE_PRESS)
        act(state, scene, ACTION_OPEN);
}

static struct selected_stack stack(const void *state)
{
    const struct outline *outline = &((const struct tree *)state)->outline;
    return (struct selected_stack){&outline->graph, outline_current(outline).node};
}

static uint32_t function(const void *state)
{
    struct selected_stack selected = stack(state);
    return selected.node == GRAPH_ROOT ? NO_ID : graph_at(selected.graph, selected.node)->name;
}

static void go_to(void *state, struct scene *scene, uint32_t name)
{
    struct outline *outline = &((struct tree *)state)->outline;
    if (function(state) != name)
        reveal(outline, scene, graph_find_function(&outline->graph, GRAPH_ROOT, name), NULL);
}

/* The function's name alone would lead to its heaviest place. */
static void present(void *state, struct scene *scene, struct presentation *show)
{
    struct outline *outline = &((struct tree *)state)->outline;
    uint32_t node = outline_current(outline).node;
    if (node == GRAPH_ROOT ||
        node == graph_find_function(&outline->graph, GRAPH_ROOT, function(state)))
        return;
    struct buffer zoom = {0};
    zoom_append(&zoom, &outline->graph, (struct zoom){node, 0, 0});
    show->zoom = scene_keep(scene, buffer_span(&zoom));
    buffer_free(&zoom);
}

static int height(const void *state)
{
    return (int)MIN(((const struct tree *)state)->outline.rows.count + 1, INT16_MAX);
}

static void map_names(void *state, const struct name_map *map)
{
    outline_map_names(&((struct tree *)state)->outline, map);
}

const struct view tree_view = {
    .title = "Tree",
    .size = sizeof(struct tree),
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
    .present = present,
    .height = height,
};
