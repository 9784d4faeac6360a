#include "formats/perf_data/unmapped.h"

#define LEAST_DROPPED 128U

static void mark_mapped(bool *is_used, const struct maps *maps)
{
    for (size_t i = 0; i < maps->blocks.count; i++) {
        const struct map_block *block = &maps->blocks.items[i];
        for (size_t k = 0; k < block->count; k++)
            is_used[block->items[k].dso->index] = true;
    }
}

void session_drop_unmapped(struct session *session)
{
    struct dsos *dsos = &session->dsos;
    if (dsos->list.count < 2 * dsos->kept + LEAST_DROPPED)
        return;
    bool *is_used = allocate(dsos->list.count, sizeof *is_used);
    mark_mapped(is_used, &session->tasks.kernel);
    for (size_t i = 0; i < session->tasks.processes.count; i++)
        mark_mapped(is_used, &session->tasks.processes.items[i].maps);

    /* A mapping that waits in the queue has its dso as its tag. */
    struct queued_list *waiting = &session->queue.entries;
    for (size_t i = session->queue.next; i < waiting->count; i++) {
        if (waiting->items[i].tag < dsos->list.count)
            is_used[waiting->items[i].tag] = true;
    }
    uint32_t *new_index = allocate(dsos->list.count, sizeof *new_index);
    for (uint32_t i = 0, next = 0; i < dsos->list.count; next += is_used[i++])
        new_index[i] = next;
    for (size_t i = session->queue.next; i < waiting->count; i++) {
        if (waiting->items[i].tag < dsos->list.count)
            waiting->items[i].tag = new_index[waiting->items[i].tag];
    }
    sites_forget(&session->stacks.sites);
    dsos_keep_only(dsos, is_used);
    free(new_index);
    free(is_used);
}
