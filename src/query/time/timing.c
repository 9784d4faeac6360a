#include "query/time/timing.h"

#include <math.h>

static int64_t start_of(struct ruler ruler, size_t column)
{
    if (column >= ruler.columns)
        return ruler.time.to;
    double length = (double)interval_length(ruler.time);
    return ruler.time.from + (int64_t)ceil(length * (double)column / (double)ruler.columns);
}

size_t ruler_column_at(struct ruler ruler, int64_t time)
{
    double column = (double)(time - ruler.time.from) * (double)ruler.columns /
                    (double)interval_length(ruler.time);
    return (size_t)CLAMP(column, 0, (double)(ruler.columns - 1));
}

struct interval ruler_column(struct ruler ruler, size_t column)
{
    return (struct interval){start_of(ruler, column), start_of(ruler, column + 1)};
}

struct interval timing_whole(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct interval whole = {INT64_MAX, 0};
    for (size_t i = 0; i < selection->series_count && i < profile->series.count; i++) {
        const struct series_choice *choice = &selection->series[i];
        const struct input *input = &profile->inputs.items[profile->series.items[i].input];
        for (enum side side = SIDE_MAIN; side < SIDES && input->first_time != NO_TIME; side++) {
            struct time_window window = choice->window[side];
            if (!choice->on[side])
                continue;
            if (window.outside)
                window = (struct time_window){INT64_MIN, INT64_MAX, false};
            whole.from = MIN(whole.from, MAX(window.from, input->first_time) - input->first_time);
            whole.to = MAX(whole.to, MIN(window.to, input->last_time + 1) - input->first_time);
        }
    }
    return whole.from < whole.to ? whole : (struct interval){0, 0};
}

int64_t timing_wall_origin(const struct selection *selection)
{
    if (selection->inputs.count != 1)
        return NO_TIME;
    const struct input *input = selection_input(selection, 0);
    return input_wall_time(input, input->first_time);
}

struct interval timing_spread(const struct analysis *analysis, const struct sample *sample)
{
    const struct series *series = &analysis->profile->series.items[sample->series];
    struct interval time = timing_of(analysis->profile, sample);
    if (series->state == STATE_NONE && series->quantity == QUANTITY_WALL &&
        strcmp(series->unit, UNIT_NANOSECONDS) == 0)
        time.to +=
            (int64_t)MIN(sample->weight / analysis->scale.weight_of_one, (uint64_t)LATEST_TIME);
    return time;
}
