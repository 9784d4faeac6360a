/* The perf events that the options ask for, as far as the kernel allows them. */
#ifndef NCFLAME_RECORD_SAMPLERS_EVENT_PLAN_H
#define NCFLAME_RECORD_SAMPLERS_EVENT_PLAN_H

#include "record/samplers/rings.h"
#include "record/samplers/sampler.h"

/* The stream's events start with the user's. Those up to `tasks` are to be opened. */
struct event_plan {
    size_t first_for_waits;
    size_t tasks;   /* the event that only brings the other records */
    size_t blocked; /* that of the stacks that ncflame takes itself; or 0 */
    bool sees_kernel;
};

/* Whether ncflame knows all the events and the kind of call graph, so that perf is not needed. */
bool event_plan_is_possible(const struct record_options *options);

/* Opens the rings too, as their size limits the copies of the stack. */
enum opening event_plan_make(struct event_plan *plan, struct rings *rings,
                             struct sampling *sampling, struct error *error);

static inline bool event_is_clock(const struct perf_event_attr *attributes)
{
    return attributes->type == PERF_TYPE_SOFTWARE && attributes->config <= PERF_COUNT_SW_TASK_CLOCK;
}

static inline enum ring_kind event_plan_ring(const struct event_plan *plan, size_t event)
{
    if (event == plan->tasks)
        return RING_TASKS;
    return event < plan->first_for_waits ? RING_SAMPLES : RING_WAIT_STACKS;
}

#endif
