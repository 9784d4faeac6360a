#include "formats/callgrind/cycles.h"

/* Kosaraju's second pass. Returns one member of each function's cycle. */
static uint32_t *find_cycles(const struct callgrind_edge *calls, size_t call_count,
                             const uint32_t *finished_last, size_t count)
{
    /* The calls of each function form a list; both arrays hold an index plus one. */
    size_t *first = allocate(count, sizeof *first);
    size_t *next = allocate(call_count, sizeof *next);
    for (size_t i = 0; i < call_count; i++) {
        next[i] = first[calls[i].callee];
        first[calls[i].callee] = i + 1;
    }
    uint32_t *cycles = allocate(count, sizeof *cycles);
    for (size_t i = 0; i < count; i++)
        cycles[i] = NO_ID;

    ARRAY(uint32_t) pending = {0};
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(pending, finished_last[i]);
        while (pending.count) {
            uint32_t function = pending.items[--pending.count];
            if (cycles[function] != NO_ID)
                continue;
            cycles[function] = finished_last[i];
            for (size_t call = first[function]; call; call = next[call - 1])
                ARRAY_PUSH(pending, calls[call - 1].caller);
        }
    }
    ARRAY_FREE(pending);
    free(first);
    free(next);
    return cycles;
}

uint32_t *callgrind_find_heads(const struct callgrind_edge *calls, size_t call_count,
                               const uint32_t *finished_last, size_t count)
{
    uint32_t *cycles = find_cycles(calls, call_count, finished_last, count);
    double *entering = allocate(count, sizeof *entering);
    for (size_t i = 0; i < call_count; i++) {
        if (cycles[calls[i].caller] != cycles[calls[i].callee])
            entering[calls[i].callee] += calls[i].cost;
    }
    uint32_t *heads = allocate(count, sizeof *heads);
    memcpy(heads, cycles, count * sizeof *heads);
    for (uint32_t i = 0; i < count; i++) {
        if (entering[i] > entering[heads[cycles[i]]])
            heads[cycles[i]] = i;
    }
    for (size_t i = 0; i < count; i++)
        heads[i] = heads[cycles[i]];
    free(cycles);
    free(entering);
    return heads;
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

void callgrind_keep_excess_within(struct callgrind_order *order, const uint32_t *heads,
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
