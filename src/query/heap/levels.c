#include "query/heap/levels.h"

#include "query/heap/live_bytes.h"

static struct heap_steps list_steps(const struct analysis *analysis, bool of_base)
{
    const struct profile *profile = analysis->profile;
    struct heap_steps steps = {0};
    struct selection selection = analysis->selection;
    selection.block_event = BLOCKS_OVERLAPPING;
    const struct sample *last = NULL;
    for (struct selected at = {0}; selection_next(&selection, &at);) {
        if (at.sample == last || at.omission || analysis->shape.dropped_by[at.sample->stack] ||
            timing_is_base(analysis, &at) != of_base)
            continue;
        last = at.sample;
        heap_steps_add(&steps, profile, last, last->time - timing_of(profile, last).from);
    }
    heap_steps_sort(&steps);
    return steps;
}

static void take_step(struct bucket *live, struct heap_step step, const struct analysis *analysis,
                      struct marks marks)
{
    uint32_t node = analysis->node_of_stack[step.sample->stack];
    double amount = (double)step.weight * analysis->scale.of_sample;
    live->amount += amount;
    live->marked += node != NO_ID && marks_hold(marks, analysis, node) ? amount : 0;
}

void heap_fill_levels(struct bucket *columns, struct ruler ruler, const struct analysis *analysis,
                      struct marks marks, bool of_base)
{
    struct heap_steps steps = list_steps(analysis, of_base);
    struct bucket live = {0};
    size_t next = 0;
    for (size_t column = 0; column < ruler.columns; column++) {
        struct interval time = ruler_column(ruler, column);
        while (next < steps.count && steps.items[next].time <= time.from)
            take_step(&live, steps.items[next++], analysis, marks);
        columns[column] = live;
        while (next < steps.count && steps.items[next].time < time.to) {
            take_step(&live, steps.items[next++], analysis, marks);
            columns[column] = live.amount > columns[column].amount ? live : columns[column];
        }
    }
    ARRAY_FREE(steps);
}
