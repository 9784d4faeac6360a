#include "query/heap/summing.h"

#define SECOND INT64_C(1000000000)

/* A wrapper such as xmalloc() is behind everything, so naming it would tell nothing. */
static bool is_allocator(struct span name)
{
    name = span_head(name, span_find_byte(name, '<'));
    return span_contains(name, "malloc") || span_contains(name, "calloc") ||
           span_contains(name, "realloc") || span_contains(name, "Malloc") ||
           span_contains(name, "Realloc") || span_contains(name, "strdup") ||
           span_contains(name, "zalloc") || span_ends(name, "Allocate") ||
           span_starts(name, "operator new");
}

/* The innermost function that is the user's; or else the innermost that is no allocator. */
static uint32_t name_to_blame(const struct analysis *analysis, uint32_t stack)
{
    const struct shape *shape = &analysis->shape;
    uint32_t found = ROOT_NAME;
    for (uint32_t id = shape_end(shape, stack); id != ROOT_STACK; id = shape_caller(shape, id)) {
        uint32_t frame = shape->frame_of[stacks_at(shape->stacks, id)->label];
        if (shape->hidden[id] || is_allocator(frames_name(&analysis->frames, frame)))
            continue;
        uint32_t name = frames_at(&analysis->frames, frame)->name;
        if (ownership_of_stack(&analysis->caches->ownership, id) == OWNER_USER)
            return name;
        found = found == ROOT_NAME ? name : found;
    }
    return found;
}

static void blame(struct heap_total *total, const struct analysis *analysis, const double *of_stack)
{
    double *of_name = allocate(frames_name_count(&analysis->frames), sizeof *of_name);
    for (uint32_t stack = 0; stack < analysis->shape.stack_count; stack++) {
        if (of_stack[stack] == 0)
            continue;
        uint32_t name = name_to_blame(analysis, stack);
        of_name[name] += of_stack[stack];
        total->name = of_name[name] > of_name[total->name] ? name : total->name;
    }
    total->share = share_of(of_name[total->name], total->amount);
    free(of_name);
}

/* A second, or in a short recording a round part of that. */
static int64_t age_to_last(const struct selection *selection)
{
    int64_t age = SECOND;
    while (age > 1 && age * 3 > selection->duration[SIDE_MAIN])
        age /= 10;
    return age;
}

static bool lasts(struct heap_totals *totals, const struct selection *selection,
                  const struct sample *sample)
{
    const struct profile *profile = selection->profile;
    const struct block *block = sample_block(profile, sample);
    if (block->end != STILL_LIVE)
        return block->is_abandoned;
    totals->least_age = age_to_last(selection);
    return profile->inputs.items[profile->series.items[sample->series].input].last_time -
               sample->time >=
           totals->least_age;
}

struct heap_totals heap_totals_find(const struct analysis *analysis)
{
    struct heap_totals totals = {0};
    struct selection selection = analysis->selection;
    for (enum block_event event = BLOCKS_AT_PEAK; event < BLOCK_EVENTS; event++) {
        struct heap_total *named = event == BLOCKS_IN_USE ? &totals.lasting : &totals.of[event];
        double *of_stack = allocate(analysis->shape.stack_count, sizeof *of_stack);
        selection.block_event = event;
        for (struct selected at = {0}; selection_next(&selection, &at);) {
            if (at.side != SIDE_MAIN || at.omission || analysis->shape.dropped_by[at.sample->stack])
                continue;
            double amount = (double)at.weight * analysis->scale.of_side[SIDE_MAIN];
            totals.of[event].amount += amount;
            if (event == BLOCKS_IN_USE && !lasts(&totals, &selection, at.sample))
                continue;
            totals.lasting.amount += event == BLOCKS_IN_USE ? amount : 0;
            of_stack[at.sample->stack] += amount;
        }
        if (event <= BLOCKS_IN_USE && !analysis->comparison)
            blame(named, analysis, of_stack);
        free(of_stack);
    }
    return totals;
}
