#include "query/query.h"

#include <math.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/system/wall_clock.h"

bool query_add_step(struct query *query, enum step_kind kind, const char *pattern,
                    struct error *error)
{
    if (query->step_count == MAX_STEPS)
        return FAIL(error, "more than the limit of %d filters; join patterns with |", MAX_STEPS);
    query->steps[query->step_count++] = (struct step){kind, pattern};
    return true;
}

bool query_remove_steps(struct query *query, enum step_kind kind)
{
    size_t count = query->step_count;
    query->step_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (query->steps[i].kind != kind)
            query->steps[query->step_count++] = query->steps[i];
    }
    return query->step_count < count;
}

bool query_drop_last_filter(struct query *query)
{
    if (query->step_count)
        query->step_count--;
    else if (query->cpus)
        query->cpus = NULL;
    else if (query->thread)
        query->thread = NULL;
    else if (query->time.kind != TIME_ALL || query->base_time.kind != TIME_ALL)
        query->time.kind = query->base_time.kind = TIME_ALL;
    else if (query->idle == IDLE_HIDDEN)
        query->idle = IDLE_SHOWN;
    else
        return false;
    return true;
}

size_t query_count_steps(const struct query *query, enum step_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < query->step_count; i++)
        count += query->steps[i].kind == kind;
    return count;
}

bool query_toggle_reverse(struct query *query)
{
    if (query->step_count == 0 || query->steps[query->step_count - 1].kind != STEP_REVERSE)
        return query_add_step(query, STEP_REVERSE, NULL, &(struct error){""});
    query->step_count--;
    return true;
}

static bool points_equal(struct time_point a, struct time_point b)
{
    return a.value == b.value && a.percent == b.percent && a.by_clock == b.by_clock;
}

static bool ranges_equal(struct time_range a, struct time_range b)
{
    return a.kind == b.kind && points_equal(a.from, b.from) && points_equal(a.to, b.to);
}

static bool own_rules_equal(const struct own_rules *a, const struct own_rules *b)
{
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal =
            a->items[i].pattern == b->items[i].pattern && a->items[i].is_own == b->items[i].is_own;
    return equal;
}

bool query_equal(const struct query *a, const struct query *b)
{
    bool equal = a->events == b->events && ranges_equal(a->time, b->time) &&
                 a->thread == b->thread && a->cpus == b->cpus && a->idle == b->idle &&
                 a->step_count == b->step_count && a->added_base == b->added_base &&
                 ranges_equal(a->base_time, b->base_time) && a->normalization == b->normalization &&
                 a->ops_before == b->ops_before && a->ops_after == b->ops_after &&
                 a->swapped == b->swapped && a->exact_names == b->exact_names &&
                 a->strip_hex == b->strip_hex && a->merges_junk == b->merges_junk &&
                 own_rules_equal(&a->own, &b->own);
    for (size_t i = 0; equal && i < a->step_count; i++)
        equal = a->steps[i].kind == b->steps[i].kind && a->steps[i].pattern == b->steps[i].pattern;
    return equal;
}

bool query_uses_input(const struct query *query, const struct profile *profile, uint32_t input)
{
    if (profile->inputs.items[input].added_later)
        return input + 1 == query->added_base;
    return profile->inputs.items[input].side == SIDE_MAIN || !query->added_base;
}

const char *step_name(enum step_kind kind)
{
    static const char *const names[] = {
        [STEP_FOCUS] = "focus",
        [STEP_IGNORE] = "ignore",
        [STEP_HIDE] = "hide",
        [STEP_SHOW_FROM] = "show-from",
        [STEP_COLLAPSE_RECURSION] = "collapse-recursion",
        [STEP_BY_MODULE] = "by-module",
        [STEP_REVERSE] = "reverse",
        [STEP_OWN_CODE] = "own-code",
        [STEP_MERGE_LINES] = "merge-lines",
    };
    return names[kind];
}

static bool parse_time_point(struct span text, struct time_point *point)
{
    if (text.length == 0)
        return true;
    point->by_clock = span_contains(text, ":");
    if (point->by_clock)
        return time_of_day_parse(text, &point->value);
    point->percent = span_drop_suffix(&text, "%");
    bool milliseconds = !point->percent && span_drop_suffix(&text, "ms");
    if (!point->percent && !milliseconds)
        span_drop_suffix(&text, "s");
    if (!parse_real(text, &point->value))
        return false;
    point->value /= milliseconds ? 1000 : 1;
    return !point->percent || point->value <= 100;
}

static bool check_clock_range(struct time_range range, bool has_both_ends, struct error *error)
{
    if (has_both_ends && range.from.by_clock != range.to.by_clock)
        return FAIL(error, "give both ends by the clock, such as 20:12:33-20:12:34.5");
    /* An end that is far earlier is on the next day. */
    double back = range.from.value - range.to.value;
    return !has_both_ends || back < 0 || back > DAY_SECONDS / 2.0 ||
           FAIL(error, "the range must end after it starts");
}

bool time_range_parse(struct span text, struct time_range *range, struct error *error)
{
    *range = (struct time_range){.kind = TIME_RANGE, .to.value = HUGE_VAL};
    struct span to = text;
    struct span from = span_take_field(&to, '-');
    if (from.length == text.length || text.length == 1 || !parse_time_point(from, &range->from) ||
        !parse_time_point(to, &range->to))
        return FAIL(error,
                    "expected FROM-TO in seconds, in percent or by the clock, such as 1.5-3, "
                    "10%%-50%% or 20:12:33-20:12:34.5");
    if (time_range_is_by_clock(*range))
        return check_clock_range(*range, from.length && to.length, error);
    /* In "10-50%" the sign serves both. */
    if (range->to.percent && from.length && is_digit(from.data[from.length - 1]))
        range->from.percent = true;
    if (range->from.percent == range->to.percent && range->from.value >= range->to.value)
        return FAIL(error, "the range must end after it starts");
    return true;
}

static void append_time_point(struct buffer *out, struct time_point point, bool mark_seconds)
{
    if (isinf(point.value))
        return;
    if (point.by_clock) {
        time_of_day_append(out, point.value);
        return;
    }
    buffer_add(out, format_decimal((uint64_t)llround(fmin(point.value, 9e9) * 1e9), 9).text);
    if (point.percent || mark_seconds)
        buffer_add(out, point.percent ? "%" : "s");
}

void time_range_append(struct buffer *out, struct time_range range)
{
    if (range.kind == TIME_REST) {
        buffer_add(out, "rest");
        return;
    }
    if (range.from.by_clock || !range.to.by_clock)
        append_time_point(out, range.from, range.to.percent);
    buffer_add(out, "-");
    append_time_point(out, range.to, false);
}

bool cpu_list_has(struct span list, uint64_t cpu, bool *valid)
{
    bool found = false;
    *valid = list.length > 0 && !span_ends(list, ",");
    while (list.length && *valid) {
        struct span item = span_take_field(&list, ',');
        size_t dash = span_find_byte(item, '-');
        uint64_t first = 0;
        uint64_t last = 0;
        *valid = span_to_u64(span_head(item, dash), &first) &&
                 span_to_u64(span_from(item, dash + 1), &last) && first <= last;
        found = found || (first <= cpu && cpu <= last);
    }
    return found && *valid;
}

static const char *normalization_name(enum normalization normalization)
{
    static const char *const names[] = {
        [NORMALIZE_DEFAULT] = "none",      [NORMALIZE_NONE] = "none", [NORMALIZE_TOTAL] = "total",
        [NORMALIZE_DURATION] = "duration", [NORMALIZE_OPS] = "ops",
    };
    return names[normalization];
}

void normalization_append(struct buffer *out, enum normalization normalization,
                          const struct query *query)
{
    buffer_add(out, normalization_name(normalization));
    if (normalization == NORMALIZE_OPS)
        buffer_printf(out, "=%.15g:%.15g", query->ops_before, query->ops_after);
}

bool normalization_parse(struct span text, struct query *query, struct error *error)
{
    for (enum normalization way = NORMALIZE_NONE; way < NORMALIZE_OPS; way++) {
        if (span_is(text, normalization_name(way))) {
            query->normalization = way;
            return true;
        }
    }
    if (!span_drop_prefix(&text, "ops="))
        return FAIL(error, "expected none, total, duration or ops=A:B");
    double before = 0;
    double after = 0;
    if (!parse_real(span_take_field(&text, ':'), &before) || !parse_real(text, &after) ||
        before <= 0 || after <= 0)
        return FAIL(error, "expected the operations done before and after, such as ops=100:250");
    query->normalization = NORMALIZE_OPS;
    query->ops_before = before;
    query->ops_after = after;
    return true;
}
