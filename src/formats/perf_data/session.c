#include "formats/perf_data/session.h"

void session_init(struct session *session, struct reader_context *context, bool is_live)
{
    *session = (struct session){
        .context = context, .stacks.tasks = &session->tasks, .waits.context = context};
    session->features = (struct features){.context = context,
                                          .events = &session->events,
                                          .dsos = &session->dsos,
                                          .waits = &session->waits,
                                          .machine = &session->stacks.machine};
    dsos_init(&session->dsos, context);
    sites_init(&session->stacks.sites, context, is_live);
    reader_recording(context)->profiler = PROFILER_PERF;
    reader_recording(context)->stacks.names = NAMES_FROM_FILES;
}

void session_free(struct session *session)
{
    for (size_t i = 0; i < session->deferred.count; i++)
        buffer_free(&session->deferred.items[i].record);
    ARRAY_FREE(session->deferred);
    ARRAY_FREE(session->counters);
    id_map_free(&session->counter_index);
    stack_maker_free(&session->stacks);
    waits_free(&session->waits);
    heap_blocks_free(&session->heap);
    tasks_free(&session->tasks);
    dsos_free(&session->dsos);
    queue_free(&session->queue);
    perf_events_free(&session->events);
    features_free(&session->features);
}

void session_update_jit(struct session *session)
{
    for (size_t i = 0; i < session->dsos.list.count; i++) {
        struct dso *dso = session->dsos.list.items[i];
        if (dso->kind == DSO_JIT && dso->state != MODULE_UNSOUGHT)
            sites_update_jit(&session->stacks.sites, dso);
    }
}

void session_remap_ids(struct session *session, struct remap *remap)
{
    waits_remap(&session->waits, remap);
    sites_forget(&session->stacks.sites);
    python_sites_forget(&session->stacks.python.sites);
    for (size_t i = 0; i < session->tasks.list.count; i++)
        session->tasks.list.items[i].root = NO_ID;
    /* The title of a process without samples has been dropped. */
    for (size_t i = 0; i < session->tasks.processes.count; i++)
        session->tasks.processes.items[i].titled = false;
}
