/* A maximum flow from callers to callees, by shortest augmenting paths from the recorded times. */
#include "formats/cprofile/threads.h"

#include "formats/callgrind/order.h"

enum {
    ROUNDING = 1000,      /* nanoseconds that are not worth moving */
    MOST_STEPS = 1 << 25, /* of all searches together */
};

enum end {
    CALLER,
    CALLEE,
    ENDS,
};

/* A function as a caller, or as a callee. */
struct vertex {
    uint64_t spare;      /* its time that no call explains */
    uint32_t first_call; /* or NO_ID */
    uint32_t search;     /* the last that reached it */
    uint32_t reached_by; /* a call; NO_ID where the search started */
};

struct flow {
    const struct callgrind_call *calls;
    uint64_t *times;               /* by call */
    uint32_t (*next_call)[ENDS];   /* by call: the next with the same function at that end */
    struct vertex *vertices[ENDS]; /* by function */
    ARRAY(uint32_t) queue;         /* of callees */
    uint32_t search;
    size_t steps;
};

static struct vertex *end_of(const struct flow *flow, uint32_t call, enum end end)
{
    return &flow->vertices[end]
                          [end == CALLER ? flow->calls[call].caller : flow->calls[call].callee];
}

static void link_calls(struct flow *flow, size_t functions, size_t calls, enum end end)
{
    for (size_t i = 0; i < functions; i++)
        flow->vertices[end][i].first_call = NO_ID;
    for (uint32_t call = 0; call < calls; call++) {
        if (flow->calls[call].caller == flow->calls[call].callee)
            continue;
        flow->next_call[call][end] = end_of(flow, call, end)->first_call;
        end_of(flow, call, end)->first_call = call;
    }
}

/* Of a function's calls at one end. */
static double time_in_calls(const struct flow *flow, uint32_t function, enum end end)
{
    double sum = 0;
    for (uint32_t call = flow->vertices[end][function].first_call; call != NO_ID;
         call = flow->next_call[call][end])
        sum += (double)flow->times[call];
    return sum;
}

static void shrink_calls(struct flow *flow, uint32_t caller, uint64_t most)
{
    double sum = time_in_calls(flow, caller, CALLER);
    for (uint32_t call = flow->vertices[CALLER][caller].first_call;
         call != NO_ID && sum > (double)most + ROUNDING; call = flow->next_call[call][CALLER])
        flow->times[call] = (uint64_t)((double)flow->times[call] / sum * (double)most);
}

static void find_spare(struct flow *flow, uint32_t function, enum end end, uint64_t time)
{
    double spare = (double)time - time_in_calls(flow, function, end);
    flow->vertices[end][function].spare = spare > ROUNDING ? (uint64_t)spare : 0;
}

static bool reach(const struct flow *flow, struct vertex *vertex, uint32_t call)
{
    if (vertex->search == flow->search)
        return false;
    vertex->search = flow->search;
    vertex->reached_by = call;
    return true;
}

/* A caller that has no time to spare can take some from its other callees, which then need it. */
static void queue_callees(struct flow *flow, const struct vertex *caller)
{
    for (uint32_t call = caller->first_call; call != NO_ID; call = flow->next_call[call][CALLER]) {
        flow->steps++;
        if (flow->times[call] && reach(flow, end_of(flow, call, CALLEE), call))
            ARRAY_PUSH(flow->queue, flow->calls[call].callee);
    }
}

/* The nearest caller with time to spare; or NULL. */
static struct vertex *find_source(struct flow *flow, uint32_t callee)
{
    flow->search++;
    flow->queue.count = 0;
    reach(flow, &flow->vertices[CALLEE][callee], NO_ID);
    ARRAY_PUSH(flow->queue, callee);
    for (size_t i = 0; i < flow->queue.count && flow->steps < MOST_STEPS; i++) {
        for (uint32_t call = flow->vertices[CALLEE][flow->queue.items[i]].first_call; call != NO_ID;
             call = flow->next_call[call][CALLEE]) {
            struct vertex *caller = end_of(flow, call, CALLER);
            flow->steps++;
            if (!reach(flow, caller, call))
                continue;
            if (caller->spare)
                return caller;
            queue_callees(flow, caller);
        }
    }
    return NULL;
}

/* Along the path that was found, calls gain and lose time in turn. */
static void augment(struct flow *flow, struct vertex *source, struct vertex *sink)
{
    uint64_t time = MIN(source->spare, sink->spare);
    for (const struct vertex *at = end_of(flow, source->reached_by, CALLEE); at != sink;
         at = end_of(flow, end_of(flow, at->reached_by, CALLER)->reached_by, CALLEE))
        time = MIN(time, flow->times[at->reached_by]);

    source->spare -= time;
    sink->spare -= time;
    for (uint32_t gains = source->reached_by;;) {
        flow->times[gains] += time;
        uint32_t loses = end_of(flow, gains, CALLEE)->reached_by;
        if (loses == NO_ID)
            return;
        flow->times[loses] -= time;
        gains = end_of(flow, loses, CALLER)->reached_by;
    }
}

static uint64_t time_in_callees(const struct callgrind_graph *graph, const uint64_t *totals,
                                uint32_t function)
{
    uint64_t cumulative = totals[function];
    return cumulative - MIN(cost_at(&graph->events.items->self, function), cumulative);
}

static void start_flow(struct flow *flow, const struct callgrind_graph *graph,
                       const uint64_t *totals)
{
    size_t functions = graph->functions.count;
    *flow = (struct flow){
        .calls = graph->calls.items,
        .times = graph->events.items->inclusive.items,
        .next_call = allocate(graph->calls.count, sizeof *flow->next_call),
    };
    for (enum end end = CALLER; end < ENDS; end++) {
        flow->vertices[end] = allocate(functions, sizeof *flow->vertices[end]);
        link_calls(flow, functions, graph->calls.count, end);
    }
    for (uint32_t i = 0; i < functions; i++)
        shrink_calls(flow, i, time_in_callees(graph, totals, i));
    for (uint32_t i = 0; i < functions; i++) {
        find_spare(flow, i, CALLER, time_in_callees(graph, totals, i));
        find_spare(flow, i, CALLEE, totals[i]);
    }
}

/* Mixing makes up cycles, and time that went round one could not be shown. */
static void cut_cycles(struct callgrind_graph *graph)
{
    struct callgrind_order order;
    callgrind_order_init(&order, graph, graph->events.items);
    bool *kept = allocate(graph->calls.count, sizeof *kept);
    for (size_t i = 0; i < order.edges.count; i++) {
        if (order.edges.items[i].call != NO_ID)
            kept[order.edges.items[i].call] = true;
    }
    for (size_t i = 0; i < graph->calls.count; i++) {
        if (!kept[i])
            graph->calls.items[i].callee = graph->calls.items[i].caller;
    }
    free(kept);
    callgrind_order_free(&order);
}

static void charge_unknown(struct callgrind_graph *graph, uint32_t caller, uint32_t unknown,
                           uint64_t time)
{
    struct callgrind_site call = {caller, callgrind_call(graph, caller, unknown), NO_LOCATION};
    struct callgrind_site self = {unknown, NO_ID, NO_LOCATION};
    callgrind_charge(graph->events.items, call, NO_ID, time);
    callgrind_charge(graph->events.items, self, NO_ID, time);
}

void cprofile_fit_calls(struct callgrind_graph *graph, const uint64_t *totals, uint32_t unknown)
{
    while (graph->events.items->inclusive.count < graph->calls.count)
        ARRAY_PUSH(graph->events.items->inclusive, 0);
    cut_cycles(graph);
    struct flow flow;
    start_flow(&flow, graph, totals);
    for (uint32_t i = 0; i < graph->functions.count; i++) {
        struct vertex *sink = &flow.vertices[CALLEE][i];
        for (struct vertex *source; sink->spare && (source = find_source(&flow, i));)
            augment(&flow, source, sink);
        graph->functions.items[i].lacks_callers = sink->spare > ROUNDING;
    }
    for (uint32_t i = 0; i < graph->functions.count; i++) {
        if (flow.vertices[CALLER][i].spare > ROUNDING)
            charge_unknown(graph, i, unknown, flow.vertices[CALLER][i].spare);
    }
    free(flow.next_call);
    free(flow.vertices[CALLER]);
    free(flow.vertices[CALLEE]);
    ARRAY_FREE(flow.queue);
}
