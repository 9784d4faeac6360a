/* Searches depth first, heaviest call first, and drops each call that closes a cycle. */
#include "formats/callgrind/order.h"

enum visit {
    VISIT_NOT_YET,
    VISIT_OPEN,
    VISIT_DONE,
};

struct vertex {
    size_t next_call; /* in `calls` */
    double received;
    double spent; /* by itself and in calls */
    bool called;
    enum visit visit;
};

struct start {
    uint32_t function;
    bool is_root;
    double cost;
};

struct search {
    struct callgrind_order *order;
    ARRAY(struct callgrind_edge) calls; /* by caller, heaviest first */
    struct vertex *vertices;
    ARRAY(uint32_t) path;
    size_t unplaced; /* `callers_first` fills from its end */
    uint32_t *heads; /* by function: where to enter its cycle; NULL until that is known */
};

static int by_caller(const void *left, const void *right)
{
    const struct callgrind_edge *a = left;
    const struct callgrind_edge *b = right;
    if (a->caller != b->caller)
        return COMPARE(a->caller, b->caller);
    return a->cost != b->cost ? COMPARE(b->cost, a->cost) : COMPARE(a->callee, b->callee);
}

static int by_callee(const void *left, const void *right)
{
    const struct callgrind_edge *a = left;
    const struct callgrind_edge *b = right;
    if (a->callee != b->callee)
        return COMPARE(a->callee, b->callee);
    return a->cost != b->cost ? COMPARE(b->cost, a->cost) : COMPARE(a->caller, b->caller);
}

static int roots_first(const void *left, const void *right)
{
    const struct start *a = left;
    const struct start *b = right;
    if (a->is_root != b->is_root)
        return COMPARE(b->is_root, a->is_root);
    return a->cost != b->cost ? COMPARE(b->cost, a->cost) : COMPARE(a->function, b->function);
}

static void list_calls(struct search *search, const struct callgrind_graph *graph,
                       const struct callgrind_event *event)
{
    for (uint32_t i = 0; i < graph->functions.count; i++)
        search->vertices[i].spent = (double)cost_at(&event->self, i);
    for (uint32_t i = 0; i < graph->calls.count; i++) {
        struct callgrind_call call = graph->calls.items[i];
        double cost = (double)cost_at(&event->inclusive, i);
        if (call.caller == call.callee)
            continue;
        ARRAY_PUSH(search->calls, (struct callgrind_edge){call.caller, call.callee, i, cost});
        search->vertices[call.caller].spent += cost;
        search->vertices[call.callee].received += cost;
        search->vertices[call.callee].called = true;
    }
    ARRAY_SORT(search->calls, by_caller);
}

static void rewind_search(struct search *search, size_t count)
{
    search->order->edges.count = 0;
    search->unplaced = count;
    for (size_t i = 0; i < count; i++)
        search->vertices[i].visit = VISIT_NOT_YET;
    for (size_t i = search->calls.count; i-- > 0;)
        search->vertices[search->calls.items[i].caller].next_call = i;
}

/* Entered anywhere but at its head, a cycle could lose the calls that carry its cost. */
static uint32_t entrance(const struct search *search, struct callgrind_edge call)
{
    const uint32_t *heads = search->heads;
    return heads && heads[call.caller] != heads[call.callee] ? heads[call.callee] : call.callee;
}

static void enter(struct search *search, uint32_t function)
{
    search->vertices[function].visit = VISIT_OPEN;
    ARRAY_PUSH(search->path, function);
}

static void search_from(struct search *search, uint32_t start)
{
    enter(search, start);
    while (search->path.count) {
        uint32_t function = ARRAY_LAST(search->path);
        struct vertex *vertex = &search->vertices[function];
        if (vertex->next_call >= search->calls.count ||
            search->calls.items[vertex->next_call].caller != function) {
            vertex->visit = VISIT_DONE;
            search->order->callers_first[--search->unplaced] = function;
            search->path.count--;
            continue;
        }
        struct callgrind_edge call = search->calls.items[vertex->next_call++];
        enum visit visit = search->vertices[call.callee].visit;
        if (visit != VISIT_OPEN)
            ARRAY_PUSH(search->order->edges, call);
        if (visit == VISIT_NOT_YET)
            enter(search, entrance(search, call));
    }
}

/*
 * A root is a function whose calls explain less than half its cost; some writers' costs do not
 * add up exactly. A cycle that no root reaches is entered where the most cost is unexplained.
 */
static void search_all(struct search *search, const struct callgrind_graph *graph)
{
    size_t count = graph->functions.count;
    rewind_search(search, count);
    struct start *starts = allocate(count, sizeof *starts);
    for (uint32_t i = 0; i < count; i++) {
        struct vertex vertex = search->vertices[i];
        double unexplained = vertex.spent - vertex.received;
        struct callgrind_function function = graph->functions.items[i];
        bool lacks_callers =
            function.lacks_callers || (unexplained > vertex.received && !function.has_all_callers);
        starts[i] = (struct start){i, !vertex.called || lacks_callers, unexplained};
    }
    qsort(starts, count, sizeof *starts, roots_first);
    for (size_t i = 0; i < count; i++) {
        struct start start = starts[i];
        bool is_new = search->vertices[start.function].visit == VISIT_NOT_YET;
        if (is_new || start.is_root)
            ARRAY_PUSH(search->order->edges,
                       (struct callgrind_edge){NO_ID, start.function, NO_ID, MAX(start.cost, 0)});
        if (is_new)
            search_from(search, start.function);
    }
    free(starts);
}

static void describe_nodes(struct callgrind_order *order, size_t count)
{
    ARRAY_SORT(order->edges, by_callee);
    for (size_t i = order->edges.count; i-- > 0;) {
        struct callgrind_node *node = &order->nodes[order->edges.items[i].callee];
        node->first = i;
        node->count++;
        node->cost += order->edges.items[i].cost;
    }
    for (size_t i = 0; i < count; i++) {
        struct callgrind_node *node = &order->nodes[order->callers_first[i]];
        for (size_t j = node->first; j < node->first + node->count; j++) {
            uint32_t caller = order->edges.items[j].caller;
            uint32_t depth = caller == NO_ID ? 1 : order->nodes[caller].depth + 1;
            node->depth = MAX(node->depth, depth);
        }
        order->depth = MAX(order->depth, node->depth);
    }
}

/* Keeps the node's calls heaviest first. */
static void raise_inner_call(struct callgrind_node *node, struct callgrind_edge *calls,
                             const uint32_t *heads, double excess)
{
    size_t inner = node->count;
    bool has_outer = false;
    for (size_t i = node->count; i-- > 0;) {
        bool within = calls[i].caller != NO_ID && heads[calls[i].caller] == heads[calls[i].callee];
        inner = within ? i : inner;
        has_outer |= !within;
    }
    if (inner == node->count || !has_outer)
        return;
    struct callgrind_edge raised = calls[inner];
    raised.cost += excess;
    node->cost += excess;
    for (; inner > 0 && calls[inner - 1].cost < raised.cost; inner--)
        calls[inner] = calls[inner - 1];
    calls[inner] = raised;
}

/*
 * With some calls dropped, more can pass through a member than its remaining callers paid for.
 * Raises the cost of a call within the cycle by that much, so that no caller outside gets it.
 */
static void keep_excess_within(struct callgrind_order *order, const uint32_t *heads,
                               const cost_list *self, size_t count)
{
    double *passing = allocate(count, sizeof *passing);
    for (size_t i = count; i-- > 0;) {
        uint32_t function = order->callers_first[i];
        struct callgrind_node *node = &order->nodes[function];
        struct callgrind_edge *calls = &order->edges.items[node->first];
        passing[function] += (double)cost_at(self, function);
        if (passing[function] > node->cost)
            raise_inner_call(node, calls, heads, passing[function] - node->cost);
        for (size_t j = 0; j < node->count; j++) {
            double share = node->cost > 0 ? calls[j].cost / node->cost : j == 0;
            if (calls[j].caller != NO_ID)
                passing[calls[j].caller] += passing[function] * share;
        }
    }
    free(passing);
}

void callgrind_order_init(struct callgrind_order *order, const struct callgrind_graph *graph,
                          const struct callgrind_event *event)
{
    size_t count = graph->functions.count;
    *order = (struct callgrind_order){
        .nodes = allocate(count, sizeof *order->nodes),
        .callers_first = allocate(count, sizeof *order->callers_first),
    };
    struct search search = {
        .order = order,
        .vertices = allocate(count, sizeof *search.vertices),
    };
    list_calls(&search, graph, event);
    search_all(&search, graph);
    search.heads =
        callgrind_find_heads(search.calls.items, search.calls.count, order->callers_first, count);
    search_all(&search, graph);
    describe_nodes(order, count);
    keep_excess_within(order, search.heads, &event->self, count);
    free(search.heads);
    ARRAY_FREE(search.calls);
    ARRAY_FREE(search.path);
    free(search.vertices);
}

void callgrind_order_free(struct callgrind_order *order)
{
    ARRAY_FREE(order->edges);
    free(order->nodes);
    free(order->callers_first);
}
