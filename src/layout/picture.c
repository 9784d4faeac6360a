#include "layout/picture.h"

#include "base/text.h"
#include "layout/label.h"

#define EDGE U'▏'

struct painter {
    const struct picture *picture;
    enum side pane;
    struct canvas *canvas;
    struct region region;
    struct buffer label;
};

/* How one box is to look. */
struct look {
    uint32_t featured; /* the node that it is named and coloured after */
    bool selected;
    bool matched;
    struct style lit;
    uint32_t shade;
};

uint32_t heat_shade(int level)
{
    static const uint32_t shades[HEAT_LEVELS] = {U'·', U'·', U'░', U'░', U'▒', U'▓', U'█'};
    return shades[level];
}

/* The first node in a box that the search reaches or matches, or NO_ID. */
static uint32_t find_match(const struct picture *picture, const struct box *box)
{
    const struct graph *graph = picture->graph;
    uint32_t node = box->node;
    for (uint32_t i = 0; picture->search->active && i < box->count; i++) {
        if (box->kind == BOX_BLOCK ? search_reaches(picture->search, graph, node)
                                   : search_matches(picture->search, graph_at(graph, node)->name))
            return node;
        node = box->kind == BOX_BLOCK ? node + 1 : graph_at(graph, node)->first_child;
    }
    return NO_ID;
}

static struct look look_of(const struct painter *painter, uint32_t id)
{
    const struct picture *picture = painter->picture;
    const struct box *box = layout_at(picture->layout, id);
    enum color_depth depth = painter->canvas->depth;
    uint32_t match = find_match(picture, box);
    struct look look = {
        .featured = match == NO_ID ? box->last : match,
        .selected = id == picture->selected,
        .matched = match != NO_ID,
        .shade = ' ',
    };
    if (look.selected && box->kind == BOX_CHAIN)
        look.featured = picture->cursor;
    const struct graph_node *node = graph_at(picture->graph, look.featured);

    if (look.selected)
        look.lit = style_of_role(depth, ROLE_CURSOR);
    else if (look.matched)
        look.lit = style_of_role(depth, ROLE_MATCH);
    else if (box->kind == BOX_BLOCK)
        look.lit = style_of_role(depth, ROLE_BLOCK);
    else
        look.lit = style_on(depth, palette_color(picture->palette, node->frame));

    if (depth == COLORS_NONE && look.matched)
        look.shade = '*';
    else if (depth == COLORS_NONE && box->kind != BOX_BLOCK)
        look.shade = heat_shade(palette_heat(picture->palette, node->name));
    else if (depth == COLORS_NONE)
        look.shade = '+';
    return look;
}

static struct pen pen_on(const struct painter *painter, const struct box *box, struct cells cells)
{
    struct region region = painter->region;
    int row = (int)(box->row - painter->picture->scroll);
    struct region part = {region.x + cells.left, region.y, cells.right - cells.left, region.height};
    return pen_in(painter->canvas, part,
                  painter->picture->inverted ? row : region.height - 1 - row);
}

static struct number figure_of(const struct painter *painter, uint32_t id, uint32_t featured)
{
    const struct picture *picture = painter->picture;
    const struct box *box = layout_at(picture->layout, id);
    struct costs costs = layout_costs(picture->layout, picture->graph, id);
    if (picture->self)
        costs = box->kind == BOX_BLOCK ? (struct costs){0} : graph_self(picture->graph, featured);
    if (!costs_any(costs))
        return (struct number){""};
    return format_brief_share(analysis_share(picture->graph->analysis, costs));
}

/* The cells of a box that are lit. */
static struct cells lit_cells(const struct painter *painter, const struct box *box,
                              const struct look *look, struct cells whole)
{
    const struct picture *picture = painter->picture;
    if (!picture->self || look->selected || box->kind == BOX_BLOCK)
        return whole;
    if (!picture->graph->kind.upward)
        return layout_cells(picture->layout, box->own[painter->pane]);
    return costs_any(graph_self(picture->graph, box->node)) ? whole : (struct cells){0, 0};
}

static void draw_label(struct painter *painter, uint32_t id, const struct look *look,
                       struct pen pen)
{
    const struct picture *picture = painter->picture;
    const struct box *box = layout_at(picture->layout, id);
    /* A block of one or two cells has only room to say that it is one. */
    if (look->selected || box->kind != BOX_BLOCK || pen_room(&pen) > 2)
        pen_repeat(&pen, look->selected ? U'▶' : EDGE, 1);
    painter->label.length = 0;
    label_box(&painter->label, picture->graph, box, look->featured,
              figure_of(painter, id, look->featured).text, pen_room(&pen));
    pen_write(&pen, buffer_span(&painter->label));
    if (painter->label.length && pen_room(&pen) > 1)
        pen_repeat(&pen, ' ', 1);
}

/* Marks a box on the last row whose tower goes on, or on the first whose base does. */
static void draw_overflow(const struct painter *painter, const struct box *box, struct pen *pen)
{
    const struct picture *picture = painter->picture;
    bool at_top = box->row - picture->scroll + 1 == (uint32_t)painter->region.height;
    bool rises = at_top && box->child_count > 0;
    if (!rises && !(box->row == picture->scroll && box->row > 0))
        return;
    struct pen mark = pen_take_end(pen, 1);
    pen_repeat(&mark, rises == picture->inverted ? U'▼' : U'▲', 1);
}

static void draw_box(struct painter *painter, uint32_t id, struct cells cells)
{
    const struct box *box = layout_at(painter->picture->layout, id);
    struct look look = look_of(painter, id);
    struct cells lit = lit_cells(painter, box, &look, cells);
    struct pen pen = pen_on(painter, box, cells);
    struct pen lit_pen = pen_on(painter, box, lit);
    lit_pen.style = look.lit;
    pen_role(&pen, look.matched ? ROLE_UNLIT_MATCH : ROLE_UNLIT);

    struct pen filler = pen;
    pen_fill(&filler, painter->canvas->depth == COLORS_NONE ? heat_shade(0) : ' ');
    filler = lit_pen;
    bool own_part = painter->picture->self && look.shade == heat_shade(0) && !look.selected;
    pen_fill(&filler, own_part ? U'░' : look.shade);
    if (!look.selected || pen_room(&pen) > 1)
        draw_overflow(painter, box, &pen);
    draw_label(painter, id, &look, pen);
    pen_restyle(&lit_pen, pen_room(&lit_pen));
}

void picture_draw(const struct picture *picture, enum side pane, struct canvas *canvas,
                  struct region region)
{
    struct painter painter = {picture, pane, canvas, region, {0}};
    const struct layout *layout = picture->layout;
    uint32_t end_row = picture->scroll + (uint32_t)MAX(region.height, 0);
    struct cells thin_cursor = {0, 0};
    for (uint32_t id = 0; id < layout->boxes.count && layout_at(layout, id)->row < end_row; id++) {
        const struct box *box = layout_at(layout, id);
        struct cells cells = layout_cells(layout, box->whole[pane]);
        if (box->row < picture->scroll)
            continue;
        if (cells.left < cells.right) {
            draw_box(&painter, id, cells);
        } else if (id == picture->selected && box->whole[pane].start < box->whole[pane].end) {
            /* The cursor borrows a cell of the parent's, so that it never vanishes. */
            struct cells parent = layout_cells(layout, layout_at(layout, box->parent)->whole[pane]);
            thin_cursor.right = MAX(MIN(cells.left + 1, parent.right), 1);
            thin_cursor.left = thin_cursor.right - 1;
        }
    }
    if (thin_cursor.right)
        draw_box(&painter, picture->selected, thin_cursor);
    buffer_free(&painter.label);
}

/* Legends */

static bool is_scale(const struct legend *legend)
{
    return legend->high.text[0] != '\0';
}

static int swatch_width(const struct swatch *swatch)
{
    return text_width(swatch->label) + 2;
}

int legend_width(const struct legend *legend, int most)
{
    int width = text_width(span_of(legend->title)) + 1;
    if (is_scale(legend)) {
        width += text_width(span_of(legend->low.text)) + text_width(span_of(legend->high.text)) +
                 (int)legend->count + 2;
        return width <= most ? width : 0;
    }
    size_t count = 0;
    for (; count < legend->count && width + swatch_width(&legend->swatches[count]) <= most; count++)
        width += swatch_width(&legend->swatches[count]);
    return count ? width : 0;
}

void legend_draw(const struct legend *legend, struct pen *pen)
{
    enum color_depth depth = pen->canvas->depth;
    pen_role(pen, ROLE_DIM);
    pen_printf(pen, is_scale(legend) ? "%s %s " : "%s%s ", legend->title, legend->low.text);
    for (size_t i = 0; i < legend->count; i++) {
        const struct swatch *swatch = &legend->swatches[i];
        pen->style = style_on(depth, swatch->color);
        if (is_scale(legend))
            pen_repeat(pen, depth == COLORS_NONE ? heat_shade(swatch->level) : ' ', 1);
        else if (swatch_width(swatch) <= pen_room(pen))
            pen_printf(pen, " %.*s ", SPAN_ARGS(swatch->label));
        else
            return;
    }
    pen_role(pen, ROLE_DIM);
    pen_printf(pen, " %s", legend->high.text);
}
