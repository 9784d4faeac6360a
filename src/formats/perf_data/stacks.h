/* Makes the stack of a sample from its call chain, its registers and the copy of its stack. */
#ifndef NCFLAME_FORMATS_PERF_DATA_STACKS_H
#define NCFLAME_FORMATS_PERF_DATA_STACKS_H

#include "formats/perf_data/python_stacks.h"
#include "formats/perf_data/sites.h"
#include "formats/perf_data/tasks.h"
#include "symbols/unwinding/unwind.h"

struct stack_maker {
    struct sites sites;
    const struct tasks *tasks;
    uint16_t machine;            /* that was recorded, as in ELF; 0 if it is not known */
    struct frame_list frames;    /* of the sample in hand, from the leaf on */
    struct frame_list locations; /* of those, as far as any has one */
    bool after_fragment;
    struct address_list addresses; /* of its user part, if that was unwound */
    enum unwind_end end;
    struct python_stacks python;
};

/* What a stack is made from. */
struct stack_source {
    const struct perf_sample *sample;
    const struct perf_attributes *attributes;
    unsigned mode;
    struct task *task;
    struct span deferred_chain; /* its user part, if that came in a record of its own */
    bool is_precise;            /* its address is that of an instruction that has run */
    bool has_own_chain;         /* see MISC_OWN_CHAIN */
    bool has_python_chain;      /* see MISC_PYTHON_CHAIN */
    bool is_of_heap; /* it was taken in the preloaded library, whose frames are left out */
};

/* Gives the task its thread and its root in the profile, if it lacks them. */
void stack_name_task(struct stack_maker *maker, struct task *task);

/* Names the task too. False after setting the context's error. */
bool stack_make(struct stack_maker *maker, struct stack_source source, uint32_t *stack);

/* Whether it stands for time that no sample saw. */
static inline bool stack_is_unsampled(const struct stack_source *source)
{
    return source->has_own_chain && source->sample->ip == MARK_UNSAMPLED;
}

/* Whether it says only that the sampler has stopped the thread. */
static inline bool stack_is_of_stop(const struct stack_source *source)
{
    return source->has_own_chain && source->sample->ip == MARK_STOPPED;
}

/* The processor for an architecture's name, or if that is NULL for the registers in samples. */
uint16_t machine_of(const char *architecture, uint64_t registers);

void stack_maker_free(struct stack_maker *maker);

#endif
