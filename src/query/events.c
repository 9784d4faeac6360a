#include "query/events.h"

#include "base/number.h"

/* Totals further apart than this are not in one unit, whatever changed in the program. */
#define PLAUSIBLE_RATIO 200.0

static bool is_in_use(const struct profile *profile, const struct query *query,
                      const struct series *series)
{
    if (profile->inputs.items[series->input].added_later)
        return series->input + 1 == query->added_base && series->side == SIDE_BASE;
    return series->side == SIDE_MAIN || !query->added_base;
}

struct event_list events_list(const struct profile *profile, const struct query *query)
{
    struct event_list list = {0};
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = &profile->series.items[i];
        if (!*series->event || !is_in_use(profile, query, series))
            continue;
        size_t known = 0;
        while (known < list.count && strcmp(list.items[known].name, series->event) != 0)
            known++;
        if (known == list.count)
            ARRAY_PUSH(list, (struct event){.name = series->event, .unit = series->unit});
        list.items[known].weight +=
            (double)series->weight / (double)power_of_ten(profile->decimals);
        list.items[known].samples += series->samples;
    }
    return list;
}

/* The length of `event` if `names` starts with it as a whole name, otherwise 0. */
static size_t leading_name(struct span names, const char *event)
{
    bool whole = span_drop_prefix(&names, event) && (names.length == 0 || names.data[0] == ',');
    return whole ? strlen(event) : 0;
}

bool events_include(const char *names, const char *event)
{
    for (struct span rest = span_of(names); rest.length; span_take_field(&rest, ',')) {
        if (leading_name(rest, event))
            return true;
    }
    return false;
}

void events_append_others(struct buffer *out, const struct event_list *events, const char *names)
{
    for (size_t i = 0; i < events->count; i++) {
        if (!events_include(names, events->items[i].name)) {
            buffer_separate(out, ", ");
            buffer_add(out, events->items[i].name);
        }
    }
}

static bool fail_unknown(struct span name, const struct event_list *events, struct error *error)
{
    struct buffer known = {0};
    events_append_others(&known, events, "");
    error_set(error, "no event '%.*s'; %s%s", SPAN_ARGS(name),
              known.length ? "there are: " : "this input names no events", buffer_string(&known));
    buffer_free(&known);
    return false;
}

static bool check_names(const struct profile *profile, const struct query *query,
                        struct error *error)
{
    struct event_list events = events_list(profile, query);
    bool ok = true;
    for (struct span rest = span_of(query->events); rest.length && ok;) {
        size_t length = 0;
        for (size_t i = 0; i < events.count; i++)
            length = MAX(length, leading_name(rest, events.items[i].name));
        if (length == 0)
            ok = fail_unknown(span_take_field(&rest, ','), &events, error);
        rest = span_from(rest, length + 1);
    }
    ARRAY_FREE(events);
    return ok;
}

/* The event to show of one input: `wanted` if it has that, otherwise its own first choice. */
static const char *default_event(const struct profile *profile, uint32_t input, const char *wanted)
{
    const struct series *best = NULL;
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = &profile->series.items[i];
        if (series->input != input)
            continue;
        if (wanted && strcmp(series->event, wanted) == 0)
            return wanted;
        if (!best || (series->preferred && !best->preferred))
            best = series;
    }
    return best ? best->event : "";
}

static const char *unit_words(const char *unit)
{
    return *unit ? unit : "an unstated unit";
}

static bool is_count(const char *unit)
{
    return !*unit || span_is(span_of(unit), UNIT_SAMPLES);
}

/* A stored baseline has lost its unit, but may be compared if it is of a likely size. */
static bool could_be_baseline(const struct series *a, const struct series *b)
{
    double smaller = (double)MIN(a->weight, b->weight);
    return a->side != b->side && (!*a->unit || !*b->unit) &&
           (double)MAX(a->weight, b->weight) < smaller * PLAUSIBLE_RATIO;
}

static bool check_units(const struct profile *profile, const struct series *a,
                        const struct series *b, struct warnings *warnings, struct error *error)
{
    const char *a_name = profile->inputs.items[a->input].name;
    const char *b_name = profile->inputs.items[b->input].name;
    if (strcmp(a->unit, b->unit) == 0 || (is_count(a->unit) && is_count(b->unit))) {
        if (a->input != b->input && *a->event && *b->event && strcmp(a->event, b->event) != 0)
            warnings_add(warnings, NO_ID, WARNING_OTHER,
                         "different events: %s has %s and %s has %s", a_name, a->event, b_name,
                         b->event);
        return true;
    }
    if (could_be_baseline(a, b)) {
        warnings_add(warnings, NO_ID, WARNING_OTHER, "%s states no unit and is taken to be in %s",
                     *a->unit ? b_name : a_name, *a->unit ? a->unit : b->unit);
        return true;
    }
    return FAIL(error, "different units: %s is in %s but %s is in %s; open them one at a time",
                a_name, unit_words(a->unit), b_name, unit_words(b->unit));
}

static void take(struct selection *selection, const struct series *series, size_t index)
{
    selection->series[index].on[series->side] = true;
    if (*series->event && !events_include(buffer_string(&selection->event), series->event)) {
        buffer_separate(&selection->event, ",");
        buffer_add(&selection->event, series->event);
    }
    if (!*selection->unit)
        selection->unit = series->unit;
}

static bool choose_named(struct selection *selection, const struct query *query,
                         struct warnings *warnings, struct error *error)
{
    const struct profile *profile = selection->profile;
    const char *names = query->events;
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = &profile->series.items[i];
        if (!events_include(names, series->event) || !is_in_use(profile, query, series))
            continue;
        for (size_t j = 0; j < i; j++) {
            const struct series *other = &profile->series.items[j];
            if (strcmp(other->event, series->event) == 0 && is_in_use(profile, query, other) &&
                !check_units(profile, other, series, warnings, error))
                return false;
        }
        take(selection, series, i);
        if (strcmp(selection->unit, series->unit) != 0) {
            warnings_add(warnings, NO_ID, WARNING_OTHER,
                         "the events %s have different units and are added as they are", names);
            selection->unit = "events";
        }
    }
    return true;
}

static bool has_base(const struct profile *profile, const struct query *query)
{
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = &profile->series.items[i];
        if (series->side == SIDE_BASE && series->weight && is_in_use(profile, query, series))
            return true;
    }
    return false;
}

/* An input without the event would otherwise count as a run in which nothing happened. */
static bool check_inputs(const struct selection *selection, const struct profile *profile,
                         const struct query *query, struct error *error)
{
    bool taken = false;
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = &profile->series.items[i];
        taken =
            taken || selection->series[i].on[series->side] || !is_in_use(profile, query, series);
        if (i + 1 < profile->series.count && series[1].input == series->input)
            continue;
        if (!taken)
            return FAIL(error, "%s has no event '%s'", profile->inputs.items[series->input].name,
                        query->events);
        taken = false;
    }
    return true;
}

bool events_choose(struct selection *selection, const struct query *query,
                   struct warnings *warnings, struct error *error)
{
    const struct profile *profile = selection->profile;
    selection->unit = UNIT_UNSTATED;
    if (query->events)
        return check_names(profile, query, error) &&
               choose_named(selection, query, warnings, error) &&
               (!has_base(profile, query) || check_inputs(selection, profile, query, error));

    const struct series *first = NULL;
    const char *event = "";
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = &profile->series.items[i];
        if (i == 0 || series->input != series[-1].input)
            event = default_event(profile, series->input, first ? first->event : NULL);
        if (strcmp(series->event, event) != 0 || !is_in_use(profile, query, series))
            continue;
        if (first && !check_units(profile, first, series, warnings, error))
            return false;
        first = first ? first : series;
        take(selection, series, i);
    }
    return true;
}
