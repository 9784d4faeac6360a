/* Which samples a query takes, and for which side. */
#ifndef NCFLAME_QUERY_SELECTION_H
#define NCFLAME_QUERY_SELECTION_H

#include "model/profile.h"
#include "query/query.h"

/* Why a sample is left out, in the order that the reasons are tried. */
enum omission {
    OMIT_NOTHING,
    OMIT_OTHER, /* it belongs to another event or to the other side */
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

struct series_choice {
    bool on[SIDES];
    struct time_window window[SIDES];
};

struct selection {
    struct series_choice *series;
    uint8_t *thread_omission;
    bool *idle_stack; /* for samples without a thread; may be NULL */
    bool *cpu_on;     /* NULL takes all */

    bool comparing;
    bool timed;          /* a time range is in force */
    struct buffer event; /* the names of the events taken */
    const char *unit;
    uint32_t runs[SIDES];    /* the inputs on each side */
    int64_t duration[SIDES]; /* in nanoseconds, over all its runs; 0 if not known */
};

/* Valid until the profile changes. Free it even after a failure. */
bool selection_build(struct selection *selection, struct profile *profile,
                     const struct query *query, struct error *error);
void selection_free(struct selection *selection);

static inline enum omission selection_test(const struct selection *selection,
                                           const struct sample *sample, enum side side)
{
    const struct series_choice *choice = &selection->series[sample->series];
    if (!choice->on[side])
        return OMIT_OTHER;
    enum omission by_thread = OMIT_NOTHING;
    if (sample->thread != NO_ID)
        by_thread = selection->thread_omission[sample->thread];
    else if (selection->idle_stack && selection->idle_stack[sample->stack])
        by_thread = OMIT_IDLE;
    if (by_thread == OMIT_IDLE)
        return OMIT_IDLE;
    const struct time_window *window = &choice->window[side];
    if (selection->timed &&
        (sample->time >= window->from && sample->time < window->to) == window->outside)
        return OMIT_TIME;
    if (by_thread != OMIT_NOTHING)
        return by_thread;
    return selection->cpu_on && !selection->cpu_on[sample->cpu] ? OMIT_CPU : OMIT_NOTHING;
}

#endif
