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
