#include "render/picture.h"

#include <math.h>

#include "base/heap.h"
#include "base/text.h"
#include "layout/label.h"
#include "query/compare/noise.h"
#include "query/graphs/states.h"
#include "query/summary.h"
#include "render/callout.h"
#include "render/texture.h"

#define EDGE U'▏'

/* A frame is called out if its own part is at least this share of the width. */
#define CALLOUT_SHARE 0.015

enum {
    MOST_CALLOUTS = 5,
    CALLOUT_WIDTH = 32,
    LEAST_FIGURED_WIDTH = 4, /* "a 1%" */

    LEAST_MARKED_WIDTH = 10, /* for more marks than one */
    LEAST_CHANGE_NAME = 4,

    WHOLE_CURSOR_WIDTH = 32,
    CURSOR_SLACK = 1,
};

struct painter {
    const struct picture *picture;
    enum side pane;
    struct canvas *canvas;
    struct region region;
    struct buffer label;
    struct style *styles; /* by box, as drawn */
    struct heap unnamed;  /* the boxes whose names were cut, by how much they matter */
};

/* How one box is to look. */
struct appearance {
    uint32_t featured; /* the node that it is named and coloured after */
    bool selected;
    bool matched;
    struct costs costs; /* that its colour and figure stand for */
    int change;         /* the level, in a comparison */
    struct texture lit;
};

/* A block takes the colour of a change that lies anywhere inside it. */
static int block_change(const struct picture *picture, const struct box *box, struct costs costs)
{
    const struct analysis *analysis = picture->graph->analysis;
    double change = analysis_change(analysis, costs);
    bool notable =
        noise_is_notable(analysis, costs, noise_judge(analysis, costs, NULL, MEASURE_TOTAL));
    for (uint32_t i = 0; i < box->count && !notable && change != 0; i++)
        notable = search_reaches(&picture->changed[change > 0], picture->graph, box->node + i);
    return notable ? change_level(change) : 0;
}

/* The first node in a box that the search reaches or matches, or NO_ID. */
static uint32_t find_match(const struct picture *picture, const struct box *box)
{
    const struct graph *graph = picture->graph;
    uint32_t node = box->node;
    for (uint32_t i = 0; picture->search->active && i < box->count; i++) {
        if (box->kind == BOX_BLOCK || (box->is_closed && node == box->last)
                ? search_reaches(picture->search, graph, node)
                : search_matches(picture->search, graph_at(graph, node)->name))
            return node;
        node = box->kind == BOX_BLOCK ? node + 1 : graph_at(graph, node)->first_child;
    }
    return NO_ID;
}

static enum measure measure_of(const struct picture *picture)
{
    return picture->self ? MEASURE_SELF : MEASURE_TOTAL;
}

static struct texture lit_texture(const struct painter *painter, const struct box *box,
                                  const struct appearance *appearance)
{
    const struct picture *picture = painter->picture;
    struct graph_node node = *graph_at(picture->graph, appearance->featured);
    enum color_depth depth = painter->canvas->depth;
    bool colored = depth != COLORS_NONE;
    if (appearance->matched)
        return (struct texture){style_of_role(depth, ROLE_MATCH), colored ? ' ' : '*'};
    if (palette_shows_change(picture->palette) && (appearance->change || box->kind != BOX_BLOCK))
        return texture_of_change(painter->canvas, appearance->change);
    if (box->kind == BOX_BLOCK)
        return (struct texture){style_of_role(depth, ROLE_BLOCK),
                                colored || picture->changed ? ' ' : '+'};
    if (palette_shows_states(picture->palette))
        return texture_of_state(painter->canvas,
                                states_chief(states_of_node(picture->graph, appearance->featured,
                                                            measure_of(picture))));
    if (colored)
        return (struct texture){
            style_on(depth, palette_color(picture->palette, node.frame, appearance->costs,
                                          measure_of(picture))),
            ' '};
    /* An own part must show, however cool its function. */
    int level = palette_heat(picture->palette, node.name);
    return texture_of_heat(painter->canvas, picture->self ? MAX(level, SOLID_LEVEL - 1) : level);
}

static struct appearance appearance_of(const struct painter *painter, uint32_t id)
{
    const struct picture *picture = painter->picture;
    const struct box *box = layout_at(picture->layout, id);
    uint32_t match = find_match(picture, box);
    struct appearance appearance = {
        .featured = match == NO_ID ? box->named : match,
        .selected = id == picture->selected,
        .matched = match != NO_ID,
    };
    if (appearance.selected && box->kind == BOX_CHAIN)
        appearance.featured = picture->cursor;
    appearance.costs = layout_costs(picture->layout, id);
    if (picture->self && box->kind != BOX_BLOCK)
        appearance.costs = graph_self(picture->graph, appearance.featured);
    else if (box->kind == BOX_CHAIN)
        appearance.costs = graph_at(picture->graph, appearance.featured)->total;
    if (picture->changed && box->kind == BOX_BLOCK)
        appearance.change = block_change(picture, box, appearance.costs);
    else if (picture->changed)
        appearance.change =
            palette_change(picture->palette, graph_at(picture->graph, appearance.featured)->name,
                           appearance.costs, measure_of(picture));
    appearance.lit = lit_texture(painter, box, &appearance);
    return appearance;
}

static struct pen pen_on(const struct painter *painter, const struct box *box, struct cells cells)
{
    struct region region = painter->region;
    int row = (int)(box->row - painter->picture->scroll);
    struct region part = {region.x + cells.left, region.y, cells.right - cells.left, region.height};
    return pen_in(painter->canvas, part,
                  painter->picture->inverted ? row : region.height - 1 - row);
}

static struct number figure_of(const struct picture *picture, const struct box *box,
                               const struct appearance *appearance)
{
    const struct analysis *analysis = picture->graph->analysis;
    if (appearance->change && box->kind == BOX_BLOCK)
        return format_change(analysis_change(analysis, appearance->costs), true);
    if (appearance->change)
        return summary_brief_change(analysis, appearance->costs,
                                    graph_at(picture->graph, appearance->featured)->total);
    if (picture->changed || !costs_any(appearance->costs) ||
        (picture->self && box->kind == BOX_BLOCK))
        return (struct number){""};
    return format_brief_share(analysis_share(analysis, appearance->costs));
}

/* The cells of a box that are lit. */
static struct cells lit_cells(const struct painter *painter, const struct box *box,
                              struct cells whole)
{
    const struct picture *picture = painter->picture;
    if (!picture->self || picture->changed || box->kind == BOX_BLOCK)
        return whole;
    if (!picture->graph->kind.upward)
        return layout_cells(picture->layout, box->own[painter->pane]);
    return costs_any(graph_self(picture->graph, box->node)) ? whole : (struct cells){0, 0};
}

/* How much a frame deserves to have its name called out; 0 for not at all. */
static double prominence(const struct painter *painter, const struct box *box,
                         const struct appearance *appearance)
{
    const struct picture *picture = painter->picture;
    double own = box->own[painter->pane].end - box->own[painter->pane].start;
    if (picture->palette->blame && !picture->graph->kind.upward &&
        blame_role_of(picture->palette->blame, picture->graph, picture->layout->rules.zoom.node) !=
            BLAME_LIBRARY)
        own = blame_size_of(picture->palette->blame, picture->graph, box->node) > 0 ? own : 0;
    if (box->kind != BOX_FRAME || picture->graph->kind.upward ||
        own < picture->layout->span * CALLOUT_SHARE)
        return 0;
    if (!picture->changed)
        return own;
    struct costs self = graph_self(picture->graph, box->node);
    bool changed = appearance->change &&
                   palette_change(picture->palette, graph_at(picture->graph, box->node)->name, self,
                                  MEASURE_SELF);
    double change = changed ? analysis_change(picture->graph->analysis, self) : 0;
    if (!picture->layout->rules.split)
        return fabs(change);
    /* Each change is named once, in the pane where it is wider. */
    return fmax(painter->pane == SIDE_MAIN ? change : -change, 0);
}

/* Its name would read as that of the cursor, which has no room for its own. */
static bool follows_bare_cursor(const struct painter *painter, uint32_t id)
{
    const struct layout *layout = painter->picture->layout;
    if (painter->picture->selected >= id)
        return false;
    const struct box *box = layout_at(layout, id);
    const struct box *selected = layout_at(layout, painter->picture->selected);
    struct cells cursor = layout_cells(layout, selected->whole[painter->pane]);
    return selected->row == box->row && cursor.right - cursor.left == 1 &&
           cursor.right == layout_cells(layout, box->whole[painter->pane]).left;
}

/* Returns the pen where the label ends. */
static struct pen draw_label(struct painter *painter, uint32_t id,
                             const struct appearance *appearance, struct pen pen)
{
    const struct picture *picture = painter->picture;
    const struct box *box = layout_at(picture->layout, id);
    uint32_t sign = appearance->change > 0 ? '+' : '-';
    uint32_t edge = appearance->change && pen_room(&pen) == 1 ? sign : EDGE;
    /* A block of one or two cells has only room to say that it is one. */
    if (appearance->selected || appearance->change || box->kind != BOX_BLOCK || pen_room(&pen) > 2)
        pen_repeat(&pen, appearance->selected ? U'▶' : edge, 1);
    if (appearance->change)
        pen_repeat(&pen, sign, 1);
    painter->label.length = 0;
    bool has_room = appearance->change || pen_room(&pen) >= LEAST_FIGURED_WIDTH;
    struct number figure = has_room ? figure_of(picture, box, appearance) : (struct number){""};
    bool named = label_box(&painter->label, picture->graph, box, appearance->featured, figure.text,
                           pen_room(&pen));
    if (picture->changed &&
        ((!named && pen_room(&pen) < LEAST_CHANGE_NAME) || follows_bare_cursor(painter, id)))
        painter->label.length = 0;
    if (appearance->change && !span_ends(buffer_span(&painter->label), figure.text))
        named = false;
    if (!named && prominence(painter, box, appearance) > 0)
        heap_push(&painter->unnamed,
                  (struct heap_item){prominence(painter, box, appearance), id, 0});
    pen_write(&pen, buffer_span(&painter->label));
    if (painter->label.length && pen_room(&pen) > 1)
        pen_repeat(&pen, ' ', 1);
    return pen;
}

/*
 * The cursor covers a narrow box, and the label of a wide one. So the box keeps its colour, and a
 * move sends few bytes however wide the window is. Without colour, only a line through the whole
 * box stands out.
 */
static void draw_cursor(const struct painter *painter, struct pen box, struct pen after_label)
{
    bool colored = painter->canvas->depth != COLORS_NONE;
    if (colored && pen_room(&box) > WHOLE_CURSOR_WIDTH && pen_room(&after_label) > CURSOR_SLACK)
        box.end = after_label.x;
    else
        pen_fill(&after_label, colored ? ' ' : U'─');
    pen_role(&box, painter->picture->graph->analysis->comparison ? ROLE_DIFF_CURSOR : ROLE_CURSOR);
    pen_restyle(&box, pen_room(&box));
}

/* Marks a box on the last row whose tower goes on, or on the first whose base does. */
static void draw_overflow(const struct painter *painter, const struct box *box, struct pen *pen)
{
    const struct picture *picture = painter->picture;
    bool at_top = box->row - picture->scroll + 1 == (uint32_t)painter->region.height;
    bool rises = (at_top && box->child_count > 0 && painter->region.height > 1) || box->is_closed;
    if ((!rises && !(box->row == picture->scroll && box->row > 0)) ||
        ((picture->changed || box->is_closed) && pen_room(pen) < LEAST_MARKED_WIDTH))
        return;
    struct pen mark = pen_take_end(pen, 1);
    pen_repeat(&mark, rises == picture->inverted ? U'▼' : U'▲', 1);
}

/* A box that looks like the one that it stands on would melt into it. */
static void set_apart(struct painter *painter, uint32_t id, struct pen *pen)
{
    uint32_t parent = layout_at(painter->picture->layout, id)->parent;
    enum color_depth depth = painter->canvas->depth;
    if (depth != COLORS_256 ? depth == COLORS_8
                            : parent != NO_ID && style_equal(painter->styles[parent], pen->style))
        pen->style = style_alternate(depth, pen->style);
    painter->styles[id] = pen->style;
}

static void draw_box(struct painter *painter, uint32_t id, struct cells cells)
{
    const struct box *box = layout_at(painter->picture->layout, id);
    struct appearance appearance = appearance_of(painter, id);
    struct cells lit = lit_cells(painter, box, cells);
    struct pen pen = pen_on(painter, box, cells);
    struct pen lit_pen = pen_on(painter, box, lit);
    lit_pen.style = appearance.lit.style;
    pen_role(&pen, appearance.matched ? ROLE_UNLIT_MATCH : ROLE_UNLIT);
    bool mostly_lit = 2 * (lit.right - lit.left) > cells.right - cells.left;
    set_apart(painter, id, mostly_lit ? &lit_pen : &pen);

    struct pen filler = pen;
    pen_fill(&filler, painter->canvas->plain_text ? U'·' : ' ');
    filler = lit_pen;
    pen_fill(&filler, appearance.lit.shade);
    if (!appearance.selected || pen_room(&pen) > 1)
        draw_overflow(painter, box, &pen);
    struct pen after_label = draw_label(painter, id, &appearance, pen);
    pen_restyle(&lit_pen, pen_room(&lit_pen));
    if (appearance.selected)
        draw_cursor(painter, pen_on(painter, box, cells), after_label);
}

static bool call_out(struct painter *painter, uint32_t id)
{
    const struct picture *picture = painter->picture;
    const struct box *box = layout_at(picture->layout, id);
    struct cells own = layout_cells(picture->layout, box->own[painter->pane]);
    struct costs self = graph_self(picture->graph, box->node);
    painter->label.length = 0;
    label_node(&painter->label, picture->graph, box->node,
               MIN(CALLOUT_WIDTH, painter->region.width / 3));
    const struct analysis *analysis = picture->graph->analysis;
    struct number figure =
        picture->changed
            ? summary_brief_change(analysis, self, graph_at(picture->graph, box->node)->total)
            : format_brief_share(analysis_share(analysis, self));
    buffer_printf(&painter->label, " %s%s", picture->self || !box->child_count ? "" : "self ",
                  figure.text);
    struct callout callout = {
        .y = pen_on(painter, box, own).y - painter->region.y,
        .text = buffer_span(&painter->label),
        .line = style_of_role(painter->canvas->depth, ROLE_DIM),
        .leftward = picture->changed != NULL,
    };
    for (callout.x = own.left; callout.x < own.right; callout.x++) {
        if (callout_draw(painter->canvas, painter->region, picture->inverted ? 1 : -1, callout))
            return true;
    }
    return false;
}

/* Keeps the most prominent, from the left, so that no leftward text covers the next one's way. */
static void order_by_position(struct painter *painter)
{
    struct heap placed = {0};
    struct heap_item item;
    while (placed.count < MOST_CALLOUTS && heap_pop(&painter->unnamed, &item)) {
        item.key = -layout_at(painter->picture->layout, item.id)->own[painter->pane].start;
        heap_push(&placed, item);
    }
    ARRAY_FREE(painter->unnamed);
    painter->unnamed = placed;
}

static void draw_callouts(struct painter *painter)
{
    /* A lesser hot spot may give way to a greater, but every change should be named. */
    if (painter->picture->changed)
        order_by_position(painter);
    struct heap_item unnamed;
    for (int count = 0; count < MOST_CALLOUTS && heap_pop(&painter->unnamed, &unnamed);)
        count += call_out(painter, unnamed.id);
}

/* The rest of a neighbour's label would read as the cursor's, so that goes. */
static void draw_thin_cursor(struct painter *painter, struct cells cell)
{
    const struct layout *layout = painter->picture->layout;
    const struct box *box = layout_at(layout, painter->picture->selected);
    uint32_t neighbour = layout_hit(layout, painter->pane, box->row, cell.left);
    if (neighbour != NO_ID && painter->picture->changed) {
        struct pen pen = pen_on(
            painter, box, layout_cells(layout, layout_at(layout, neighbour)->whole[painter->pane]));
        pen.style = painter->styles[neighbour];
        pen_fill(&pen, ' ');
    }
    draw_box(painter, painter->picture->selected, cell);
}

void picture_draw(const struct picture *picture, enum side pane, struct canvas *canvas,
                  struct region region)
{
    struct painter painter = {.picture = picture, .pane = pane, .canvas = canvas, .region = region};
    const struct layout *layout = picture->layout;
    painter.styles = allocate(layout->boxes.count, sizeof *painter.styles);
    uint32_t end_row = picture->scroll + (uint32_t)MAX(region.height, 0);
    struct cells thin_cursor = {0, 0};
    for (uint32_t id = 0; id < layout->boxes.count && layout_at(layout, id)->row < end_row; id++) {
        const struct box *box = layout_at(layout, id);
        struct cells cells = layout_cells(layout, box->whole[pane]);
        if (box->row < picture->scroll)
            continue;
        if (cells.left < cells.right) {
            draw_box(&painter, id, cells);
        } else if (id == picture->selected && box->whole[pane].start < box->whole[pane].end &&
                   layout_box_width(layout, id) == 0) {
            /* The cursor borrows a cell of the parent's, so that it is in at least one pane. */
            const struct box *lender = id ? layout_at(layout, box->parent) : box;
            struct cells parent = layout_cells(layout, lender->whole[pane]);
            thin_cursor.right = MAX(MIN(cells.left + 1, parent.right), 1);
            thin_cursor.left = thin_cursor.right - 1;
        }
    }
    if (thin_cursor.right)
        draw_thin_cursor(&painter, thin_cursor);
    draw_callouts(&painter);
    ARRAY_FREE(painter.unnamed);
    free(painter.styles);
    buffer_free(&painter.label);
}
