#include "query/time/track_owners.h"

#include "base/id_map.h"

#define PASSING_NAME 0.02 /* of the weight under the thread's chief name */

/* For each thread, the heaviest of those with its ids: itself, under one of its names. */
static uint32_t *find_chief_names(const struct profile *profile, const double *weights)
{
    struct id_map by_ids = {0};
    uint32_t *chiefs = allocate(profile->threads.count + 1, sizeof *chiefs);
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        uint32_t chief = id_map_get(&by_ids, (uint32_t)thread->pid, (uint64_t)thread->tid);
        if (chief == NO_ID || weights[i] > weights[chief])
            id_map_set(&by_ids, (uint32_t)thread->pid, (uint64_t)thread->tid, i);
    }
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        chiefs[i] =
            thread->tid > 0 ? id_map_get(&by_ids, (uint32_t)thread->pid, (uint64_t)thread->tid) : i;
    }
    id_map_free(&by_ids);
    return chiefs;
}

uint32_t *track_owners_find(const struct analysis *analysis)
{
    uint32_t threadless = (uint32_t)analysis->profile->threads.count;
    double *weights = allocate((size_t)threadless + 1, sizeof *weights);
    for (struct selected at = {0}; timing_next(analysis, &at);)
        weights[MIN(at.sample->thread, threadless)] +=
            timing_is_base(analysis, &at) ? 0 : (double)at.weight;
    uint32_t *owners = find_chief_names(analysis->profile, weights);
    for (uint32_t i = 0; i <= threadless; i++) {
        if (i == threadless || weights[i] >= weights[owners[i]] * PASSING_NAME)
            owners[i] = i;
    }
    free(weights);
    return owners;
}
