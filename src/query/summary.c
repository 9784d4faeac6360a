#include "query/summary.h"

double summary_share(const struct analysis *analysis, struct costs costs)
{
    return share_of(analysis_size(analysis, costs), analysis_size(analysis, analysis->whole));
}

bool summary_is_estimated(const struct analysis *analysis)
{
    bool estimated = false;
    for (size_t i = 0; i < analysis->profile->inputs.count; i++)
        estimated = estimated || analysis->profile->inputs.items[i].estimated;
    return estimated;
}

void summary_append_inputs(struct buffer *out, const struct profile *profile, enum side side)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->inputs.count; i++) {
        const struct input *input = &profile->inputs.items[i];
        struct span name = span_of(input->name);
        if (input->side == side && count++ == 0)
            buffer_append(out, span_starts(name, "/dev/") ? name : span_basename(name));
    }
    if (count > 1)
        buffer_printf(out, " +%zu", count - 1);
}

static void append_filter(struct buffer *out, size_t start, const char *name, const char *value)
{
    buffer_printf(out, "%s%s%s%s", out->length > start ? ", " : "", name, value ? " " : "",
                  value ? value : "");
}

void summary_append_filters(struct buffer *out, const struct analysis *analysis)
{
    const struct query *query = &analysis->query;
    size_t start = out->length;
    if (query->time.kind == TIME_RANGE && query->base_time.kind == TIME_ALL) {
        append_filter(out, start, "time", "");
        time_range_append(out, query->time);
        buffer_add(out, query->time.to.percent ? "" : " s");
    }
    if (query->thread)
        append_filter(out, start, "thread", query->thread);
    if (query->cpus)
        append_filter(out, start, "cpu", query->cpus);
    for (size_t i = 0; i < query->step_count; i++) {
        if (query->steps[i].kind != STEP_REVERSE)
            append_filter(out, start, step_name(query->steps[i].kind), query->steps[i].pattern);
    }
}
