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
