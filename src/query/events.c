#include "query/events.h"

#include <limits.h>

#include "base/number.h"
#include "model/event_name.h"

/* Totals further apart than this are not in one unit, whatever changed in the program. */
#define PLAUSIBLE_RATIO 200.0

/* With less of an input's samples, its first event is probably not the one that was meant. */
#define SCANT_SHARE 0.05
#define SCANT_SAMPLES 1000

static bool count_alike(struct span one, const char *other)
{
    struct event_name a = event_name_parse(one);
    struct event_name b = event_name_parse(span_of(other));
    return event_names_agree(&a, &b);
}

static bool is_in_use(const struct profile *profile, const struct query *query,
                      const struct series *series)
{
    if (profile->inputs.items[series->input].added_later)
        return series->input + 1 == query->added_base && series->side == SIDE_BASE;
    return series->side == SIDE_MAIN || !query->added_base;
}

static void add_to_list(struct event_list *list, const char *name, const struct series *series,
                        unsigned decimals)
{
    size_t known = 0;
    while (known < list->count && strcmp(list->items[known].name, name) != 0)
        known++;
    if (known == list->count)
        ARRAY_PUSH(*list, (struct event){.name = name,
                                         .unit = series->unit,
                                         .block_event = series->block_event,
                                         .derived = series->state != STATE_NONE});
    list->items[known].weight += (double)series->weight / (double)power_of_ten(decimals);
    list->items[known].samples += series->samples;
}

struct event_list events_list(const struct profile *profile, const struct query *query)
{
    struct event_list list = {0};
    bool has_wall = false; /* an export may hold the waits alone */
    for (int derived = 0; derived <= 1; derived++) {
        for (size_t i = 0; i < profile->series.count; i++) {
            const struct series *series = &profile->series.items[i];
            if (!*series->event || !is_in_use(profile, query, series) ||
                (series->state != STATE_NONE) != derived)
                continue;
            add_to_list(&list, series->event, series, profile->decimals);
            has_wall |= series->state == STATE_RUNNING;
            if (state_is_waiting(series->state) && has_wall)
                add_to_list(&list, EVENT_WALL, series, profile->decimals);
        }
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
        if (a->input != b->input && *a->event && *b->event &&
            !count_alike(span_of(a->event), b->event))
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

/* The work of choosing, with the series of one input in hand. */
struct chooser {
    struct selection *selection;
    const struct query *query;
    struct warnings *warnings;
    struct error *error;
    const struct series *start;
    const struct series *end;
};

static bool next_input(struct chooser *chooser)
{
    const struct profile *profile = chooser->selection->profile;
    if (!profile->series.items)
        return false;
    const struct series *last = profile->series.items + profile->series.count;
    chooser->start = chooser->end = chooser->end ? chooser->end : profile->series.items;
    while (chooser->end < last && chooser->end->input == chooser->start->input)
        chooser->end++;
    return chooser->start < last;
}

/* The series that has its samples. */
static const struct series *holder_of(const struct series *series)
{
    return series->block_event ? series + BLOCKS_ALLOCATED - series->block_event : series;
}

static bool is_taken(const struct chooser *chooser, const struct series *series)
{
    const struct selection *selection = chooser->selection;
    return series_is_chosen(
        &selection->series[holder_of(series) - selection->profile->series.items]);
}

/* `event` is the series' own, or one that it is part of. */
static void take(const struct chooser *chooser, const struct series *series, const char *event)
{
    struct selection *selection = chooser->selection;
    if (!is_in_use(selection->profile, chooser->query, series))
        return;
    selection->series[holder_of(series) - selection->profile->series.items].on[series->side] = true;
    selection->block_event = series->block_event ? series->block_event : selection->block_event;
    selection->intervals |= series->state != STATE_NONE;
    if (*event && !events_include(selection->event, event)) {
        selection->quantity = !*selection->event || selection->quantity == series->quantity
                                  ? series->quantity
                                  : QUANTITY_UNKNOWN;
        buffer_separate(&selection->event_text, ",");
        buffer_add(&selection->event_text, event);
        selection->event = buffer_string(&selection->event_text);
    }
    if (!*selection->unit)
        selection->unit = series->unit;
}

/* Whether `series` is the event of `first` on a kind of core that is not taken yet. */
static bool adds_cores(const struct chooser *chooser, const struct series *first,
                       const struct series *series)
{
    struct event_name wanted = event_name_parse(span_of(first->event));
    struct event_name name = event_name_parse(span_of(series->event));
    bool adds = wanted.core.length && name.core.length && event_names_agree(&wanted, &name);
    for (const struct series *other = chooser->start; adds && other < chooser->end; other++) {
        struct event_name known = event_name_parse(span_of(other->event));
        adds = !(is_taken(chooser, other) && span_equal(known.core, name.core) &&
                 event_names_agree(&known, &name));
    }
    return adds;
}

/* Takes an event on both sides; with `all_cores`, also where other kinds of core count it. */
static void take_event(const struct chooser *chooser, const struct series *first, bool all_cores)
{
    for (const struct series *series = chooser->start; series < chooser->end; series++) {
        if (strcmp(series->event, first->event) == 0)
            take(chooser, series, series->event);
    }
    for (const struct series *series = chooser->start; series < chooser->end; series++) {
        if (first->state == STATE_RUNNING && state_is_waiting(series->state))
            take(chooser, series, first->event);
    }
    for (const struct series *series = chooser->start; all_cores && series < chooser->end;
         series++) {
        if (adds_cores(chooser, first, series))
            take(chooser, series, series->event);
    }
}

/* The input's series of this name, or else one that counts the same; or NULL. */
static const struct series *find_event(const struct chooser *chooser, struct span name)
{
    const struct series *alike = NULL;
    for (const struct series *series = chooser->start; series < chooser->end; series++) {
        if (!is_in_use(chooser->selection->profile, chooser->query, series))
            continue;
        if (span_is(name, series->event))
            return series;
        alike = !alike && *series->event && count_alike(name, series->event) ? series : alike;
    }
    return alike;
}

/* The default */

/* A benchmark records waits only to explain its wall time. */
static int rank_of(const struct profile *profile, const struct series *series)
{
    if (profile->inputs.items[series->input].pair && series->state == STATE_RUNNING)
        return INT_MAX;
    return series->preferred * 2 + (series->state == STATE_NONE);
}

/* NULL if the input is not in use. */
static const struct series *first_choice(const struct chooser *chooser)
{
    const struct series *best = NULL;
    for (const struct series *series = chooser->start; series < chooser->end; series++) {
        if (is_in_use(chooser->selection->profile, chooser->query, series) &&
            (!best || rank_of(chooser->selection->profile, series) >
                          rank_of(chooser->selection->profile, best)))
            best = series;
    }
    return best;
}

static void warn_if_scant(const struct chooser *chooser, const struct series *shown)
{
    const struct series *largest = shown;
    uint64_t taken = 0;
    uint64_t all = 0;
    for (const struct series *series = chooser->start; series < chooser->end; series++) {
        if (series->state || shown->state || shown->block_event)
            continue;
        taken += is_taken(chooser, series) ? series->samples : 0;
        all += series->samples;
        largest = series->samples > largest->samples ? series : largest;
    }
    if ((double)taken < (double)all * SCANT_SHARE && taken < SCANT_SAMPLES &&
        !is_taken(chooser, largest))
        warnings_add(chooser->warnings, NO_ID, WARNING_OTHER,
                     "%s: %s has only %s of %s; --event %s has %s",
                     chooser->selection->profile->inputs.items[shown->input].name, shown->event,
                     format_count(taken).text, format_counted(all, "sample").text, largest->event,
                     format_count(largest->samples).text);
}

/* Each input shows the event of the first if it has that, and otherwise its own first choice. */
static bool choose_default(struct chooser chooser)
{
    const struct series *first = NULL;
    while (next_input(&chooser)) {
        const struct series *series = first ? find_event(&chooser, span_of(first->event)) : NULL;
        series = series ? series : first_choice(&chooser);
        if (!series)
            continue;
        if (first && !check_units(chooser.selection->profile, first, series, chooser.warnings,
                                  chooser.error))
            return false;
        first = first ? first : series;
        take_event(&chooser, series, true);
        warn_if_scant(&chooser, series);
    }
    return true;
}

/* Named events */

/* Takes the next name off a list. One that an event has may hold any comma. */
static struct span take_name(struct span *names, const struct event_list *events)
{
    size_t length = 0;
    for (size_t i = 0; i < events->count; i++)
        length = MAX(length, leading_name(*names, events->items[i].name));
    if (length == 0)
        return event_name_take(names);
    struct span name = span_head(*names, length);
    *names = span_from(*names, length + 1);
    return name;
}

static bool choose_one(struct chooser chooser, struct span name, const struct event_list *events)
{
    struct selection *selection = chooser.selection;
    bool names_core = event_name_parse(name).core.length > 0;
    const struct series *first = NULL;
    while (next_input(&chooser)) {
        const struct series *series = find_event(&chooser, name);
        bool other_core =
            series && names_core &&
            !span_equal(event_name_parse(name).core, event_name_parse(span_of(series->event)).core);
        if (!series || other_core)
            continue;
        if (first &&
            !check_units(selection->profile, first, series, chooser.warnings, chooser.error))
            return false;
        first = first ? first : series;
        take_event(&chooser, series, !names_core);
    }
    if (first && strcmp(selection->unit, first->unit) != 0) {
        warnings_add(chooser.warnings, NO_ID, WARNING_OTHER,
                     "the events %s have different units and are added as they are",
                     chooser.query->events);
        selection->unit = "events";
    }
    return first || fail_unknown(name, events, chooser.error);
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
static bool check_inputs(struct chooser chooser)
{
    const struct profile *profile = chooser.selection->profile;
    while (next_input(&chooser)) {
        bool taken = false;
        for (const struct series *series = chooser.start; series < chooser.end; series++)
            taken =
                taken || is_taken(&chooser, series) || !is_in_use(profile, chooser.query, series);
        if (!taken)
            return FAIL(chooser.error, "%s has no event '%s'",
                        profile->inputs.items[chooser.start->input].name, chooser.query->events);
    }
    return true;
}

/* Each event of the heap counts other blocks, and other samples have no end to go by. */
static bool check_blocks(struct chooser chooser)
{
    const struct selection *selection = chooser.selection;
    const struct profile *profile = selection->profile;
    if (selection->block_event && strchr(selection->event, ','))
        return FAIL(chooser.error, "the events of the heap cannot be added; choose one of %s",
                    selection->event);
    for (size_t i = 0; selection->block_event && i < profile->series.count; i++) {
        const struct series *series = &profile->series.items[i];
        if (series_is_chosen(&selection->series[i]) && !series->block_event)
            return FAIL(chooser.error,
                        "%s was not recorded with --heap; to use it with one that was, fold both",
                        profile->inputs.items[series->input].name);
    }
    return true;
}

bool events_choose(struct selection *selection, const struct query *query,
                   struct warnings *warnings, struct error *error)
{
    struct chooser chooser = {selection, query, warnings, error, NULL, NULL};
    selection->unit = UNIT_UNSTATED;
    if (!query->events)
        return choose_default(chooser) && check_blocks(chooser);

    struct event_list events = events_list(selection->profile, query);
    bool ok = true;
    for (struct span rest = span_of(query->events); rest.length && ok;)
        ok = choose_one(chooser, take_name(&rest, &events), &events);
    ARRAY_FREE(events);
    return ok && check_blocks(chooser) &&
           (!has_base(selection->profile, query) || check_inputs(chooser));
}
