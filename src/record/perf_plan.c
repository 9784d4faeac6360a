#include "record/perf_plan.h"

#include <inttypes.h>

#include "formats/waits.h"
#include "load/perf_program.h"
#include "model/event_name.h"
#include "record/samplers/rings.h"
#include "record/samplers/tracepoints.h"
#include "record/samplers/user_state.h"

/* A sample takes the room of a whole copy. The buffer must last while perf waits for a CPU. */
#define BUFFERED_MS 60U

static const char *keep(struct perf_plan *plan, const char *format, ...) PRINTF_LIKE(2, 3);

static const char *keep(struct perf_plan *plan, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&plan->texts, format, arguments);
    va_end(arguments);
    return text;
}

/* Events */

static bool is_tracepoint(struct span event)
{
    return span_contains(event_name_parse(event).base, ":") && !span_contains(event, "{") &&
           !span_starts(event, "mem:");
}

static bool has_event(const struct record_options *options, bool tracepoint)
{
    bool found = options->events.count == 0 && !tracepoint;
    for (size_t i = 0; i < options->events.count; i++) {
        for (struct span rest = span_of(options->events.items[i]); rest.length;)
            found = is_tracepoint(event_name_take(&rest)) == tracepoint || found;
    }
    return found;
}

static bool has_only_tracepoints(const struct record_options *options)
{
    return !has_event(options, false);
}

/* A plain event keeps its name, which would otherwise include the terms. */
static const char *with_terms(struct perf_plan *plan, struct span event, const char *terms)
{
    size_t slash = span_find_last_byte(event, '/');
    struct span base = event_name_parse(event).base;
    struct span modifiers = span_from(event, base.length + 1);
    if (!terms || span_contains(event, "{") || span_starts(event, "mem:"))
        return keep(plan, "%.*s", SPAN_ARGS(event));
    if (slash != NOT_FOUND)
        return keep(plan, "%.*s,%s%.*s", (int)slash, event.data, terms,
                    SPAN_ARGS(span_from(event, slash)));
    if (modifiers.length || is_tracepoint(event))
        return keep(plan, "%.*s/%s/%.*s", SPAN_ARGS(base), terms, SPAN_ARGS(modifiers));
    return keep(plan, "%.*s/%s,name=%.*s/", SPAN_ARGS(base), terms, SPAN_ARGS(base));
}

/* `terms` are for the events that are no tracepoints, and may be NULL. */
static void add_events(struct perf_plan *plan, const struct record_options *options,
                       const char *terms)
{
    if (options->events.count == 0 && terms)
        arguments_add_option(&plan->arguments, "-e", with_terms(plan, SPAN("cpu-clock"), terms));
    for (size_t i = 0; i < options->events.count; i++) {
        for (struct span rest = span_of(options->events.items[i]); rest.length;) {
            struct span event = event_name_take(&rest);
            arguments_add_option(&plan->arguments, "-e",
                                 with_terms(plan, event, is_tracepoint(event) ? NULL : terms));
        }
    }
}

/* Stacks */

static unsigned rate_for(uint64_t buffer, unsigned copy, unsigned wanted)
{
    static const unsigned lower[] = {499, 251, 127};
    for (size_t i = 0; i < COUNT_OF(lower) && (uint64_t)wanted * copy * BUFFERED_MS / 1000 > buffer;
         i++)
        wanted = MIN(wanted, lower[i]);
    return wanted;
}

static unsigned copy_size(const struct record_options *options)
{
    return options->all_cpus ? SYSTEM_STACK_COPY : LARGEST_STACK_COPY;
}

/* Returns the rate that the buffer allows. */
static unsigned choose_dwarf(struct perf_plan *plan, const struct record_options *options,
                             unsigned wanted)
{
    uint64_t buffer = ring_room();
    unsigned copy = copy_size(options);
    unsigned rate = rate_for(buffer, copy, wanted);
    arguments_add_option(&plan->arguments, "-m", keep(plan, "%" PRIu64 "K", buffer / 1024));
    if (options->frequency || options->period)
        return rate;
    if (options->all_cpus)
        plan->choice =
            keep(plan, "chose -F %u --call-graph dwarf,%u, to keep the load low", rate, copy);
    else if (rate < wanted)
        plan->choice = keep(
            plan, "chose -F %u, as this user may lock too little memory for more; sudo gives %u",
            rate, wanted);
    return rate;
}

static void add_sampling(struct perf_plan *plan, const struct record_options *options)
{
    unsigned rate = options->all_cpus ? SYSTEM_RATE : PROCESS_RATE;
    bool counts = has_only_tracepoints(options);
    bool copies = plan->copies_stacks;
    /*
     * A tracepoint comes in bursts, which a frequency would flatten and stack copies overflow. It
     * takes no period of its own, so beside one it is the other events that get their rate as
     * terms.
     */
    bool with_tracepoints = has_event(options, true) && !counts && !options->period;
    /* After --call-graph dwarf, no term gives an event the user's part of its chain back. */
    bool copies_by_terms = copies && with_tracepoints;

    const char *call_graph = chooses_call_graph(options) ? options->call_graph : "fp";
    if (copies && !copies_by_terms)
        call_graph = keep(plan, "dwarf,%u", copy_size(options));
    arguments_add_option(&plan->arguments, "--call-graph", call_graph);
    if (copies_by_terms)
        ARRAY_PUSH(plan->arguments, "-d"); /* for the mappings that perf itself unwinds by */
    rate = copies ? choose_dwarf(plan, options, rate) : rate;

    const char *frequency = options->frequency ? options->frequency : keep(plan, "%u", rate);
    if (!options->off_cpu && !with_tracepoints) {
        arguments_add_option(&plan->arguments, "-c", options->period);
        arguments_add_option(&plan->arguments, "-F",
                             options->period || counts ? options->frequency : frequency);
        add_events(plan, options, NULL);
        return;
    }
    const char *terms = options->period ? keep(plan, "period=%s", options->period)
                                        : keep(plan, "freq=%s", frequency);
    const char *copy_terms =
        copies_by_terms ? keep(plan, ",call-graph=dwarf,stack-size=%u", copy_size(options)) : "";
    add_events(plan, options, keep(plan, "%s%s", terms, copy_terms));
}

static void add_switches(struct perf_plan *plan)
{
    const char *terms = plan->copies_stacks
                            ? keep(plan, "call-graph=dwarf,stack-size=%u", SWITCH_STACK_COPY)
                            : NULL;
    ARRAY_PUSH(plan->arguments, "--no-bpf-event"); /* whose thread delays the end by a second */
    ARRAY_PUSH(plan->arguments, "--switch-events");
    arguments_add_option(&plan->arguments, "-e",
                         keep(plan, "context-switches/period=1,%s%sname=" OWN_SWITCH_EVENT "/",
                              terms ? terms : "", terms ? "," : ""));
    if (tracepoint_find(SPAN(WAKING_EVENT), &(uint64_t){0}))
        arguments_add_option(&plan->arguments, "-e", with_terms(plan, SPAN(WAKING_EVENT), terms));
    else if (!plan->choice)
        plan->choice = NO_WAKERS_NOTICE;
}

static void list_arguments(struct perf_plan *plan, const struct record_options *options)
{
    arguments_add_option(&plan->arguments, perf_program(&plan->texts), "record");
    ARRAY_PUSH(plan->arguments, "--no-buffering"); /* or nothing would arrive until the end */
    arguments_add_option(&plan->arguments, "-o", "-");
    /* A clock that ncflame can read too tells when the stream ended, and when a file was mapped. */
    arguments_add_option(&plan->arguments, "-k", "monotonic");
    add_sampling(plan, options);
    if (options->off_cpu)
        add_switches(plan);
    arguments_add_option(&plan->arguments, "-p", options->pids);
    if (options->all_cpus)
        ARRAY_PUSH(plan->arguments, "-a");
    if (options->command)
        ARRAY_PUSH(plan->arguments, "--");
    for (size_t i = 0; options->command && options->command[i]; i++)
        ARRAY_PUSH(plan->arguments, options->command[i]);
    ARRAY_PUSH(plan->arguments, NULL);
}

void perf_plan_make(struct perf_plan *plan, const struct record_options *options, bool unwinds)
{
    const char *reason = NULL;
    if (has_only_tracepoints(options) && !options->off_cpu)
        reason = "so that no event is lost";
    else if (!unwinds)
        reason = "as perf script is slow to unwind";
    else if (!ALL_REGISTERS)
        reason = "as ncflame cannot unwind on this processor";

    *plan = (struct perf_plan){.copies_stacks = !reason && !chooses_call_graph(options)};
    if (reason && !chooses_call_graph(options))
        plan->choice =
            keep(plan, "chose --call-graph fp, %s; dwarf needs no frame pointers", reason);
    list_arguments(plan, options);
}

void perf_plan_free(struct perf_plan *plan)
{
    ARRAY_FREE(plan->arguments);
    arena_free(&plan->texts);
}
