#include "query/selection.h"

uint64_t selection_clip(const struct selection *selection, const struct sample *sample,
                        const struct time_window *window)
{
    if (sample->time == NO_TIME)
        return 0;
    int64_t from = MAX(sample->time, window->from);
    int64_t to = MIN(sample_end(selection->profile, sample), window->to);
    uint64_t inside =
        from < to ? (uint64_t)(to - from) * power_of_ten(selection->profile->decimals) : 0;
    return window->outside ? sample->weight - inside : inside;
}

bool selection_has_block(const struct selection *selection, const struct sample *sample,
                         enum side side, enum block_event event)
{
    const struct profile *profile = selection->profile;
    const struct series_choice *choice = &selection->series[sample->series];
    const struct block *block = sample_block(profile, sample);
    struct time_window window = choice->window[side];
    window = window.outside ? (struct time_window){INT64_MIN, INT64_MAX, false} : window;
    if (!block)
        return false;
    if (event == BLOCKS_AT_PEAK)
        return sample->time <= choice->peak[side].time && choice->peak[side].time < block->end;
    if (event == BLOCKS_IN_USE)
        return sample->time < window.to && (block->end >= window.to || block->is_abandoned);
    if (event == BLOCKS_OVERLAPPING)
        return sample->time < window.to && (block->end > window.from || block->is_abandoned);
    /* A window keeps older blocks for as long as they are live. */
    return sample->time >=
           profile->inputs.items[profile->series.items[sample->series].input].first_time;
}

void selection_free(struct selection *selection)
{
    ARRAY_FREE(selection->inputs);
    free(selection->series);
    free(selection->on_side);
    free(selection->thread_off);
    free(selection->idle_thread);
    free(selection->idle_stack);
    free(selection->cpu_on);
    buffer_free(&selection->event_text);
    *selection = (struct selection){0};
}
