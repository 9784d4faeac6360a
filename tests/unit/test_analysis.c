/* Trees, function totals and searches, against sums taken straight from the stacks. */
#include "support.h"

#include "query/graphs/hotspots.h"
#include "query/pattern.h"
#include "query/search.h"

enum {
    SEEDS = 200
};

/* A random profile, both as plain stacks and analysed. */
struct subject {
    struct random_profile plain;
    struct fixture fixture;
    const struct analysis *analysis;
};

static void check_random_profiles(void (*check)(const struct subject *subject))
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct subject subject = {.plain = random_profile(seed)};
        fixture_open_random(&subject.fixture, &subject.plain, NULL);
        subject.analysis = &subject.fixture.analysis;
        check(&subject);
        fixture_close(&subject.fixture);
    }
}

static uint64_t weight_of(struct costs costs)
{
    return costs.side[SIDE_MAIN].weight;
}

/* The weight of the stacks that hold, or with `self` end in, a name whose bit is in `names`. */
static uint64_t naive_weight(const struct random_profile *plain, unsigned names, bool self)
{
    uint64_t weight = 0;
    for (uint32_t i = 0; i < plain->count; i++) {
        const struct random_stack *stack = &plain->stacks[i];
        unsigned held = 0;
        for (uint32_t level = self ? stack->depth - 1 : 0; level < stack->depth; level++)
            held |= 1U << stack->names[level];
        weight += held & names ? stack->weight : 0;
    }
    return weight;
}

static void check_tree(const struct subject *subject)
{
    const struct calltree *tree = &subject->analysis->tree;
    assert_int_equal(weight_of(analysis_total(subject->analysis)), random_total(&subject->plain));
    for (uint32_t node = 0; node < calltree_count(tree); node++) {
        uint64_t children = 0;
        for (uint32_t child = calltree_at(tree, node)->first_child; child != ROOT_STACK;
             child = calltree_at(tree, child)->next_sibling)
            children += weight_of(calltree_total(tree, child));
        assert_in_range(children, 0, weight_of(calltree_total(tree, node)));
    }
}

TEST(children_never_exceed_their_parent)
{
    check_random_profiles(check_tree);
}

static void check_functions(const struct subject *subject)
{
    static const struct function absent = {0};
    const struct frames *frames = analysis_frames(subject->analysis);
    for (uint32_t i = 0; i < RANDOM_NAMES; i++) {
        uint32_t name = frames_find_text(frames, span_of(random_name(i)));
        const struct function *found = functions_find(&subject->analysis->functions, name);
        found = found ? found : &absent;
        assert_int_equal(weight_of(found->total), naive_weight(&subject->plain, 1U << i, false));
        assert_int_equal(weight_of(found->self), naive_weight(&subject->plain, 1U << i, true));
    }
}

TEST(a_function_counts_each_sample_once)
{
    check_random_profiles(check_functions);
}

/* Appends the names of a stack as a graph of this kind walks them, each followed by ';'. */
static void append_walk(struct buffer *out, const struct random_stack *stack,
                        struct graph_kind kind)
{
    uint32_t last = NO_ID;
    for (uint32_t i = 0; i < stack->depth; i++) {
        uint32_t name = stack->names[kind.upward ? stack->depth - 1 - i : i];
        if (name != last || !kind.fold_recursion)
            buffer_printf(out, "%s;", random_name(name));
        last = name;
    }
}

static void check_node(const struct random_profile *plain, struct graph *graph, uint32_t node)
{
    struct buffer path = {0};
    struct buffer walk = {0};
    uint64_t through = 0;
    uint64_t ending = 0;
    graph_append_stack(&path, graph, node, ";");
    buffer_separate(&path, ";");
    for (uint32_t i = 0; i < plain->count; i++) {
        walk.length = 0;
        append_walk(&walk, &plain->stacks[i], graph->kind);
        if (span_starts(buffer_span(&walk), buffer_string(&path))) {
            through += plain->stacks[i].weight;
            ending += walk.length == path.length ? plain->stacks[i].weight : 0;
        }
    }
    assert_int_equal(weight_of(graph_open(graph, node)->total), through);
    assert_int_equal(weight_of(graph_at(graph, node)->rest), ending);
    buffer_free(&path);
    buffer_free(&walk);
}

static void check_children(struct graph *graph, uint32_t node)
{
    const struct graph_node *at = graph_open(graph, node);
    uint64_t sum = weight_of(at->rest);
    uint64_t previous = UINT64_MAX;
    for (uint32_t i = 0; i < at->child_count; i++) {
        uint64_t weight = weight_of(graph_at(graph, at->first_child + i)->total);
        assert_in_range(weight, 1, previous);
        previous = weight;
        sum += weight;
    }
    assert_int_equal(sum, weight_of(at->total));
}

static void check_graph(const struct subject *subject, struct graph_kind kind)
{
    struct graph graph;
    graph_init(&graph, subject->analysis, kind);
    assert_int_equal(weight_of(graph_at(&graph, GRAPH_ROOT)->total), random_total(&subject->plain));
    for (uint32_t node = 0; node < graph.nodes.count; node++) {
        check_children(&graph, node);
        if (node != GRAPH_ROOT)
            check_node(&subject->plain, &graph, node);
    }
    graph_free(&graph);
}

static void check_top_down(const struct subject *subject)
{
    check_graph(subject, (struct graph_kind){.upward = false});
    check_graph(subject, (struct graph_kind){.upward = false, .fold_recursion = true});
}

TEST(a_top_down_graph_sums_the_starts_of_stacks)
{
    check_random_profiles(check_top_down);
}

static void check_bottom_up(const struct subject *subject)
{
    check_graph(subject, (struct graph_kind){.upward = true});
    check_graph(subject, (struct graph_kind){.upward = true, .fold_recursion = true});
}

TEST(a_bottom_up_graph_sums_the_ends_of_stacks)
{
    check_random_profiles(check_bottom_up);
}

/* Searches for the names whose bits are in `names`. */
static void search_for(struct search *search, const struct analysis *analysis, unsigned names)
{
    struct buffer pattern = {0};
    struct error error;
    for (uint32_t i = 0; i < RANDOM_NAMES; i++) {
        if (names >> i & 1) {
            buffer_separate(&pattern, "|");
            pattern_exactly(&pattern, span_of(random_name(i)));
        }
    }
    assert_true(search_run(search, analysis, buffer_string(&pattern), &error));
    buffer_free(&pattern);
}

/* What a search matches in all the graph's first row, zoomed into one frame after the other. */
static uint64_t matched_in_zooms(const struct search *search, const struct analysis *analysis,
                                 bool upward, bool self)
{
    struct graph graph;
    graph_init(&graph, analysis, (struct graph_kind){.upward = upward});
    struct graph_node root = *graph_open(&graph, GRAPH_ROOT);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < root.child_count; i++)
        sum += weight_of(search_costs(search, &graph, root.first_child + i, self));
    graph_free(&graph);
    return sum;
}

static void check_shares(const struct subject *subject)
{
    for (unsigned names = 1; names < 1U << RANDOM_NAMES; names += 11) {
        uint64_t total = naive_weight(&subject->plain, names, false);
        uint64_t self = naive_weight(&subject->plain, names, true);
        struct search search;
        search_for(&search, subject->analysis, names);
        assert_int_equal(weight_of(search.total), total);
        assert_int_equal(weight_of(search.self), self);
        for (int upward = 0; upward < 2; upward++) {
            assert_int_equal(matched_in_zooms(&search, subject->analysis, upward, false), total);
            assert_int_equal(matched_in_zooms(&search, subject->analysis, upward, true), self);
        }
        search_free(&search);
    }
}

TEST(a_search_counts_nested_matches_once)
{
    check_random_profiles(check_shares);
}

static void check_match_walk(const struct search *search, struct graph *graph)
{
    uint32_t matches = 0;
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        matches += search_matches(search, graph_open(graph, node)->name);
    uint32_t first = search_step(search, graph, GRAPH_ROOT, true);
    assert_int_equal(first == NO_ID, matches == 0);
    for (uint32_t step = 1, node = first; step <= matches; step++) {
        uint32_t next = search_step(search, graph, node, true);
        assert_true(search_matches(search, graph_at(graph, next)->name));
        assert_int_equal(search_step(search, graph, next, false), node);
        assert_int_equal(next == first, step == matches);
        node = next;
    }
}

static void check_match_walks(const struct subject *subject)
{
    struct search search;
    search_for(&search, subject->analysis, 1 | 4);
    for (int upward = 0; upward < 2; upward++) {
        struct graph graph;
        graph_init(&graph, subject->analysis, (struct graph_kind){.upward = upward});
        check_match_walk(&search, &graph);
        graph_free(&graph);
    }
    search_free(&search);
}

TEST(stepping_visits_every_match_once)
{
    check_random_profiles(check_match_walks);
}

static void check_hot_spots(const struct subject *subject)
{
    struct graph graph;
    struct hotspots hotspots = {0};
    graph_init(&graph, subject->analysis, (struct graph_kind){0});
    const struct graph_node root = *graph_open(&graph, GRAPH_ROOT);
    hotspots_find(&hotspots, &graph, NULL, root.first_child, root.child_count, SIZE_MAX);
    uint64_t sum = weight_of(root.rest);
    uint64_t previous = UINT64_MAX;
    for (size_t i = 0; i < hotspots.count; i++) {
        struct hotspot hotspot = hotspots.items[i];
        uint64_t self =
            weight_of(functions_find(&subject->analysis->functions, hotspot.name)->self);
        assert_int_equal((uint64_t)hotspot.size, self);
        assert_in_range(self, 1, previous);
        uint32_t node = hotspot_node(&graph, NULL, GRAPH_ROOT, 1, hotspot.name);
        assert_int_equal(graph_at(&graph, node)->name, hotspot.name);
        assert_in_range(weight_of(graph_self(&graph, node)), 1, self);
        previous = self;
        sum += self;
    }
    assert_int_equal(sum, random_total(&subject->plain));
    ARRAY_FREE(hotspots);
    graph_free(&graph);
}

TEST(hot_spots_come_in_order_and_add_up)
{
    check_random_profiles(check_hot_spots);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(children_never_exceed_their_parent),
        cmocka_unit_test(a_function_counts_each_sample_once),
        cmocka_unit_test(a_top_down_graph_sums_the_starts_of_stacks),
        cmocka_unit_test(a_bottom_up_graph_sums_the_ends_of_stacks),
        cmocka_unit_test(a_search_counts_nested_matches_once),
        cmocka_unit_test(stepping_visits_every_match_once),
        cmocka_unit_test(hot_spots_come_in_order_and_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
