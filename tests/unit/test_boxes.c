/* Layouts of random profiles, at every width. */
#include "support.h"

#include <math.h>

#include "layout/boxes.h"
#include "layout/build.h"

enum {
    SEEDS = 24,
    WIDEST = 250,
};

typedef void layout_check(const struct layout *layout, struct graph *graph);

static void check_every_width(struct graph *graph, struct layout_rules rules, layout_check *check)
{
    struct layout layout = {0};
    for (int width = 1; width <= WIDEST; width++) {
        rules.width = width;
        layout_build(&layout, graph, rules);
        check(&layout, graph);
    }
    layout_free(&layout);
}

/* The bits of the seed choose the direction, the order and the folding. */
static void check_random_layouts(layout_check *check)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random_profile profile = random_profile(seed);
        struct layout_rules rules = {
            .order = seed & 2 ? ORDER_NAME : ORDER_WEIGHT,
            .fold_chains = seed & 4,
            .narrow = 1,
        };
        struct graph_kind kind = {.upward = seed & 1, .fold_recursion = rules.fold_chains};
        struct fixture fixture;
        struct graph graph;
        fixture_open_random(&fixture, &profile, NULL);
        graph_init(&graph, &fixture.analysis, kind);
        check_every_width(&graph, rules, check);
        rules.zoom.node = graph_open(&graph, GRAPH_ROOT)->first_child;
        check_every_width(&graph, rules, check);
        graph_free(&graph);
        fixture_close(&fixture);
    }
}

static struct cells cells_of(const struct layout *layout, uint32_t box)
{
    return layout_cells(layout, layout_at(layout, box)->whole[SIDE_MAIN]);
}

/* Checks that `cells` start at `edge`, and returns where they end. */
static int adjoin(int edge, struct cells cells)
{
    assert_int_equal(cells.left, edge);
    assert_true(cells.right >= cells.left);
    return cells.right;
}

static void check_parent_is_tiled(const struct layout *layout, uint32_t id)
{
    const struct box *box = layout_at(layout, id);
    struct cells own = layout_cells(layout, box->own[SIDE_MAIN]);
    int edge = cells_of(layout, id).left;
    if (layout->rules.order == ORDER_NAME)
        edge = adjoin(edge, own);
    for (uint32_t i = 0; i < box->child_count; i++)
        edge = adjoin(edge, cells_of(layout, box->first_child + i));
    if (layout->rules.order == ORDER_WEIGHT)
        edge = adjoin(edge, own);
    int leak = box->kind == BOX_CHAIN; /* it may lose up to a cell on its way */
    assert_in_range(cells_of(layout, id).right - edge, 0, (unsigned)leak);
}

static void check_tiling(const struct layout *layout, struct graph *graph)
{
    (void)graph;
    assert_int_equal(adjoin(0, cells_of(layout, 0)), (int)layout->rules.width);
    for (uint32_t id = 0; id < layout->boxes.count; id++) {
        if (layout_at(layout, id)->kind != BOX_BLOCK)
            check_parent_is_tiled(layout, id);
        if (id > 0 && layout_at(layout, id - 1)->row == layout_at(layout, id)->row)
            assert_true(cells_of(layout, id - 1).right <= cells_of(layout, id).left);
    }
}

TEST(boxes_tile_their_parent_without_overlap)
{
    check_random_layouts(check_tiling);
}

static void check_widths(const struct layout *layout, struct graph *graph)
{
    double whole = graph_at(graph, layout->rules.zoom.node)->size;
    for (uint32_t id = 0; id < layout->boxes.count; id++) {
        double size = analysis_size(graph->analysis, layout_costs(layout, id));
        int width = layout_box_width(layout, id);
        assert_true(fabs(width - size / whole * layout->rules.width) < 1);
        assert_true(width > 0 || layout_at(layout, id)->kind == BOX_BLOCK);
    }
}

TEST(widths_are_true_to_the_cell)
{
    check_random_layouts(check_widths);
}

static void check_finding(const struct layout *layout, struct graph *graph)
{
    for (uint32_t id = 0; id < layout->boxes.count; id++) {
        const struct box *box = layout_at(layout, id);
        struct cells cells = cells_of(layout, id);
        bool exact = false;
        assert_int_equal(layout_find(layout, graph, box->last, &exact), id);
        assert_true(exact);
        if (cells.left < cells.right)
            assert_int_equal(layout_hit(layout, SIDE_MAIN, box->row, cells.right - 1), id);
    }
}

TEST(a_box_is_found_by_its_node_and_by_its_cells)
{
    check_random_layouts(check_finding);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_tile_their_parent_without_overlap),
        cmocka_unit_test(widths_are_true_to_the_cell),
        cmocka_unit_test(a_box_is_found_by_its_node_and_by_its_cells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
