/* Which samples a query takes, and for which side. */
#ifndef NCFLAME_QUERY_SELECTION_H
#define NCFLAME_QUERY_SELECTION_H

#include "base/number.h"
#include "model/profile.h"
#include "query/query.h"

/* As a call, the iterator costs more than most loops' bodies, and gcc finds it too large to inline.
 */
#define ALWAYS_INLINE inline __attribute__((always_inline))

/* Why a sample is left out, in the order that the reasons are tried. */
enum omission {
    OMIT_NOTHING,
    OMIT_IDLE,
    OMIT_TIME,
    OMIT_THREAD,
    OMIT_CPU,
    OMISSIONS,
};

struct time_window {
    int64_t from; /* on the input's clock */
    int64_t to;   /* excluded */
    bool outside; /* take what lies outside it */
};

struct heap_peak {
    int64_t time;
    uint64_t weight;
};

struct series_choice {
    bool on[SIDES];
    struct time_window window[SIDES];
    struct heap_peak peak[SIDES]; /* within it, if the samples are blocks */
};

static inline bool series_is_chosen(const struct series_choice *choice)
{
    return choice->on[SIDE_MAIN] || choice->on[SIDE_BASE];
}

struct selection {
    const struct profile *profile;
    size_t sample_count;        /* of the profile, when this was made */
    ARRAY(uint32_t) inputs;     /* those that the query uses */
    struct recording recording; /* theirs, merged */

    struct series_choice *series;
    size_t series_count;
    bool (*on_side)[SIDES]; /* by input */
    size_t input_count;
    bool *thread_off; /* NULL takes all */
    bool *idle_thread;
    bool *idle_stack; /* for samples without a thread; may be NULL */
    bool hides_idle;
    bool *cpu_on; /* NULL takes all */
    bool omits;   /* false if no sample can be left out */

    bool intervals;               /* the samples are, so a time range clips them */
    enum block_event block_event; /* by which they are taken, if they are blocks */
    enum quantity quantity;
    bool comparing;
    bool one_recording; /* its sides are two time ranges of the same inputs */
    bool timed;         /* a time range is in force */
    const char *event;  /* the names of the events taken, with commas between them */
    struct buffer event_text;
    const char *unit;
    uint32_t runs[SIDES];    /* the inputs on each side */
    int64_t duration[SIDES]; /* in nanoseconds, over all its runs; 0 if not known */
};

void selection_free(struct selection *selection);

static inline bool selection_has_waits(const struct selection *selection)
{
    return selection->intervals || selection->quantity == QUANTITY_WAITING ||
           selection->quantity == QUANTITY_WALL;
}

/* Whether an input is one of the runs on a side. */
static inline bool selection_uses(const struct selection *selection, uint32_t input, enum side side)
{
    return input < selection->input_count && selection->on_side[input][side];
}

/* The input at `index` among those in use. */
static inline const struct input *selection_input(const struct selection *selection, size_t index)
{
    return &selection->profile->inputs.items[selection->inputs.items[index]];
}

static inline bool selection_is_idle(const struct selection *selection, const struct sample *sample)
{
    if (sample->thread != NO_ID)
        return selection->idle_thread[sample->thread];
    return selection->idle_stack && selection->idle_stack[sample->stack];
}

/* The weight of the part of an interval that a window takes. */
uint64_t selection_clip(const struct selection *selection, const struct sample *sample,
                        const struct time_window *window);

/* Clips `weight` to the time range, unless that leaves nothing. */
static ALWAYS_INLINE enum omission selection_test(const struct selection *selection,
                                                  const struct sample *sample, enum side side,
                                                  uint64_t *weight)
{
    const struct series_choice *choice = &selection->series[sample->series];

    /* Two ranges of one recording each have only their own idle time. */
    bool idle = selection->hides_idle && selection_is_idle(selection, sample);
    if (idle && !selection->one_recording)
        return OMIT_IDLE;
    const struct time_window *window = &choice->window[side];
    if (selection->timed && selection->profile->series.items[sample->series].state) {
        uint64_t part = selection_clip(selection, sample, window);
        if (part == 0)
            return OMIT_TIME;
        *weight = part;
    } else if (selection->timed && selection->block_event != BLOCKS_AT_PEAK &&
               selection->block_event != BLOCKS_OVERLAPPING &&
               (sample->time >= window->from && sample->time < window->to) == window->outside) {
        return OMIT_TIME;
    }
    if (idle)
        return OMIT_IDLE;
    if (selection->thread_off && (sample->thread == NO_ID || selection->thread_off[sample->thread]))
        return OMIT_THREAD;
    return selection->cpu_on && !selection->cpu_on[sample->cpu] ? OMIT_CPU : OMIT_NOTHING;
}

/* A sample on one side. All zeros is the place before the first. */
struct selected {
    const struct sample *sample;
    uint64_t weight; /* the sample's, or the part of it that lies in the time range */
    enum side side;
    enum omission omission;
    uint32_t node; /* where it ends in the call tree; only analysis_next() sets it */

    const struct sample *next;
    const struct sample *end;
    bool comes_again; /* on the base's side */
};

/* Whether a block counts for an event. One that was allocated outside the range may yet be omitted.
 */
bool selection_has_block(const struct selection *selection, const struct sample *sample,
                         enum side side, enum block_event event);

/* Before any time range clips it. */
static inline uint64_t selection_weight(const struct selection *selection,
                                        const struct sample *sample)
{
    const struct profile *profile = selection->profile;
    return selection->block_event == BLOCKS_COUNTED
               ? sample_block(profile, sample)->objects * power_of_ten(profile->decimals)
               : sample->weight;
}

/* For selection_next(). */
static ALWAYS_INLINE bool selection_step(const struct selection *selection, struct selected *at)
{
    if (at->next == at->end && !at->sample && selection->sample_count) {
        /* Loading may have dropped samples since the selection was made. */
        at->next = selection->profile->samples.items;
        at->end = at->next + MIN(selection->sample_count, selection->profile->samples.count);
    }
    if (at->comes_again) {
        at->comes_again = false;
        at->side = SIDE_BASE;
    } else {
        const struct series_choice *choice = NULL;
        do {
            if (at->next == at->end)
                return false;
            at->sample = at->next++;
            choice = &selection->series[at->sample->series];
        } while (!series_is_chosen(choice));
        at->side = choice->on[SIDE_MAIN] ? SIDE_MAIN : SIDE_BASE;
        at->comes_again = choice->on[SIDE_MAIN] && choice->on[SIDE_BASE];
    }
    return true;
}

/* Moves to the next sample of the chosen events, left out or not. One on both sides comes twice. */
static ALWAYS_INLINE bool selection_next(const struct selection *selection, struct selected *at)
{
    do {
        if (!selection_step(selection, at))
            return false;
    } while (selection->block_event &&
             !selection_has_block(selection, at->sample, at->side, selection->block_event));
    at->weight = selection_weight(selection, at->sample);
    at->omission = selection->omits ? selection_test(selection, at->sample, at->side, &at->weight)
                                    : OMIT_NOTHING;
    return true;
}

#endif
