#include "formats/json/v8_samples.h"

#include <sys/mman.h>
#include <unistd.h>

#define MICROSECOND 1000.0

enum {
    FARTHEST_MOVE = 64, /* in samples, of one that came late */
    RELEASE_EVERY = 1 << 20,
};

/* Two that pass can be added, and are still a time. */
static bool is_time(double nanoseconds)
{
    return nanoseconds > (double)-LATEST_TIME / 2 && nanoseconds < (double)LATEST_TIME / 2;
}

bool v8_add_time(struct v8_samples *samples, double value, bool is_stamp)
{
    int64_t base = is_stamp || samples->times.count == 0 ? 0 : ARRAY_LAST(samples->times);
    samples->has_stamps = is_stamp;
    if (!is_time(value * MICROSECOND) || !is_time((double)base + value * MICROSECOND))
        return false;
    ARRAY_PUSH(samples->times, base + (int64_t)(value * MICROSECOND));
    return true;
}

/* The form with stamps has its start and end in whole seconds, which is too coarse to use. */
void v8_set_clock(struct v8_samples *samples, double start, double end)
{
    bool usable =
        !samples->has_stamps && is_time(start * MICROSECOND) && is_time(end * MICROSECOND);
    samples->origin = usable && start > 0 ? (int64_t)(start * MICROSECOND) : 0;
    samples->end = usable ? (int64_t)((end - start) * MICROSECOND) : 0;
}

/* A negative delta means a sample that was written late. It goes back to where its time says. */
static void sort_up_to(struct v8_samples *samples, size_t end)
{
    int64_t *times = samples->times.items;
    uint32_t *nodes = samples->nodes.items;
    for (; samples->sorted < MIN(end, samples->times.count); samples->sorted++) {
        size_t at = samples->sorted;
        int64_t time = times[at];
        uint32_t node = nodes[at];
        for (; at > 0 && samples->sorted - at < FARTHEST_MOVE && times[at - 1] > time; at--) {
            times[at] = times[at - 1];
            nodes[at] = nodes[at - 1];
        }
        times[at] = time;
        nodes[at] = node;
    }
}

/* Gives back the pages at the start of an array, as the profile's samples grow in their place. */
static void release(void *items, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t skipped = page - (uintptr_t)items % page;
    madvise((char *)items + skipped, (size - skipped) / page * page, MADV_DONTNEED);
}

/* A sample lasts until the next. Without an end, the last one is as long as the others were. */
void v8_time_sample(struct v8_samples *samples, size_t index, struct sample *sample)
{
    sort_up_to(samples, index + FARTHEST_MOVE + 2);
    const int64_t *times = samples->times.items;
    bool is_last = index + 1 == samples->times.count;
    samples->now = MAX(samples->now, times[index]);
    if (index == 0) {
        samples->first = samples->now;
    } else if (index % RELEASE_EVERY == 0) {
        release(samples->times.items, index * sizeof *samples->times.items);
        release(samples->nodes.items, index * sizeof *samples->nodes.items);
    }
    int64_t end = is_last ? samples->end : times[index + 1];
    if (is_last && end < samples->now && index > 0)
        end = samples->now + (samples->now - samples->first) / (int64_t)index;
    sample->time = samples->origin + samples->now;
    sample->weight = (uint64_t)MAX(end - samples->now, 0);
}

void v8_samples_free(struct v8_samples *samples)
{
    ARRAY_FREE(samples->nodes);
    ARRAY_FREE(samples->times);
}
