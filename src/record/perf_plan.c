#include "record/perf_plan.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/memory.h"
#include "formats/perf_data/events.h"
#include "formats/waits.h"
#include "model/event_name.h"
#include "model/profile.h"
#include "record/go_program.h"

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)

/* perf's buffer for each CPU: what any user may lock, and the most that is of use. */
#define SMALL_BUFFER (512 * KIB)
#define LARGE_BUFFER (16 * MIB)
#define ALL_BUFFERS (256 * MIB)

/* A sample takes the room of a whole copy. The buffer must last while perf waits for a CPU. */
#define BUFFERED_MS 60U

/* Rates are not round, so that sampling does not keep step with timers. */
#define PROCESS_RATE 997U
#define SYSTEM_RATE 99U
#define SYSTEM_STACK_COPY 32768U

/* Switches come far faster than samples. */
#define SWITCH_STACK_COPY "16384"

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

/* The event that GO_CHAIN_EVENT would repeat; empty unless the only one is a clock. */
static struct span sole_clock(const struct record_options *options)
{
    struct span event = span_of(options->events.count ? options->events.items[0] : "cpu-clock");
    struct span base = event_name_parse(event).base;
    bool is_plain = !span_contains(event, ",") && !span_contains(event, "/");
    return options->events.count <= 1 && is_plain &&
                   (span_is(base, "cpu-clock") || span_is(base, "task-clock"))
               ? event
               : SPAN("");
}

static bool has_go_chains(const struct perf_plan *plan, const struct record_options *options)
{
    return plan->is_go && plan->method != METHOD_FRAME_POINTERS && sole_clock(options).length;
}

/* A name with modifiers needs quotes, which perf takes from 4.18 on. */
static void add_go_events(struct perf_plan *plan, struct span clock, const char *rate,
                          const char *copies)
{
    struct span base = event_name_parse(clock).base;
    struct span modifiers = span_from(clock, base.length + 1);
    const char *quote = modifiers.length ? "'" : "";
    arguments_add_option(&plan->arguments, "-e",
                         keep(plan, "%.*s/%s%s,name=%s%.*s%s/%.*s", SPAN_ARGS(base), rate, copies,
                              quote, SPAN_ARGS(clock), quote, SPAN_ARGS(modifiers)));
    arguments_add_option(&plan->arguments, "-e",
                         keep(plan, "%.*s/%s,name=" GO_CHAIN_EVENT "/%.*s", SPAN_ARGS(base), rate,
                              SPAN_ARGS(modifiers)));
}

/* Stacks */

static bool is_automatic(const struct record_options *options)
{
    return !options->call_graph || strcmp(options->call_graph, "auto") == 0;
}

static bool can_unwind_here(void)
{
    struct utsname own = {0};
    uname(&own);
    return span_is(span_of(own.machine), "x86_64") || span_is(span_of(own.machine), "aarch64");
}

/* The largest power of two that may be locked for each CPU. */
static uint64_t largest_buffer(void)
{
    uint64_t cpus = (uint64_t)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
    uint64_t memory = (uint64_t)MAX(sysconf(_SC_PHYS_PAGES), 0) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t room = MIN(ALL_BUFFERS, memory / 32) / cpus;
    struct rlimit locked = {0};
    getrlimit(RLIMIT_MEMLOCK, &locked);
    if (geteuid() != 0)
        room = MIN(room, SMALL_BUFFER + locked.rlim_cur / cpus);
    uint64_t size = LARGE_BUFFER;
    while (size > SMALL_BUFFER && size > room)
        size /= 2;
    return size;
}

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
    uint64_t buffer = plan->method == METHOD_DWARF ? largest_buffer() : SMALL_BUFFER;
    unsigned copy = copy_size(options);
    unsigned rate = rate_for(buffer, copy, wanted);
    if (plan->method == METHOD_DWARF)
        arguments_add_option(&plan->arguments, "-m", keep(plan, "%" PRIu64 "K", buffer / KIB));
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
    bool copies = is_automatic(options) && plan->method != METHOD_FRAME_POINTERS;
    bool with_go = has_go_chains(plan, options);
    /*
     * A tracepoint comes in bursts, which a frequency would flatten and stack copies overflow. It
     * takes no period of its own, so beside one it is the other events that get their rate as
     * terms.
     */
    bool with_tracepoints = has_event(options, true) && !counts && !options->period;
    /* After --call-graph dwarf, no term gives an event the user's part of its chain back. */
    bool copies_by_terms = copies && (with_go || with_tracepoints);

    const char *call_graph = is_automatic(options) ? "fp" : options->call_graph;
    if (copies && !copies_by_terms)
        call_graph = keep(plan, "dwarf,%u", copy_size(options));
    arguments_add_option(&plan->arguments, "--call-graph", call_graph);
    if (copies_by_terms)
        ARRAY_PUSH(plan->arguments, "-d"); /* for the mappings that perf itself unwinds by */
    rate = copies ? choose_dwarf(plan, options, rate) : rate;

    const char *frequency = options->frequency ? options->frequency : keep(plan, "%u", rate);
    if (!options->off_cpu && !with_tracepoints && !with_go) {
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
    if (with_go)
        add_go_events(plan, sole_clock(options), terms, copy_terms);
    else
        add_events(plan, options, keep(plan, "%s%s", terms, copy_terms));
}

static void add_switches(struct perf_plan *plan, const struct record_options *options)
{
    bool copies = is_automatic(options) && plan->method != METHOD_FRAME_POINTERS;
    const char *terms = copies ? "call-graph=dwarf,stack-size=" SWITCH_STACK_COPY : NULL;
    if (!plan->predates_bpf)
        ARRAY_PUSH(plan->arguments,
                   "--no-bpf-event"); /* whose thread delays that end by a second */
    ARRAY_PUSH(plan->arguments, "--switch-events");

    arguments_add_option(&plan->arguments, "-e",
                         keep(plan, "context-switches/period=1,%s%sname=" OWN_SWITCH_EVENT "/",
                              terms ? terms : "", terms ? "," : ""));
    if (has_go_chains(plan, options))
        arguments_add_option(&plan->arguments, "-e",
                             "context-switches/period=1,name=" GO_CHAIN_EVENT "/");
    if (plan->without_wakers && !plan->choice)
        plan->choice = "could not record sched:sched_waking, so waits do not name who ended them";
    else if (!plan->without_wakers)
        arguments_add_option(&plan->arguments, "-e",
                             with_terms(plan, SPAN("sched:sched_waking"), terms));
}

static void list_arguments(struct perf_plan *plan, const struct record_options *options)
{
    plan->arguments.count = 0;
    arguments_add_option(&plan->arguments, "perf", "record");
    ARRAY_PUSH(plan->arguments, "--no-buffering"); /* or nothing would arrive until the end */
    arguments_add_option(&plan->arguments, "-o", "-");
    /* A clock that ncflame can read too tells when the stream ended, and when a file was mapped. */
    arguments_add_option(&plan->arguments, "-k", "monotonic");
    add_sampling(plan, options);
    if (options->off_cpu)
        add_switches(plan, options);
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
    else if (!can_unwind_here())
        reason = "as ncflame cannot unwind on this processor";

    *plan = (struct perf_plan){.method = reason ? METHOD_FRAME_POINTERS : METHOD_DWARF};
    plan->is_go = !reason && is_automatic(options) &&
                  (go_program_in_processes(options->pids) ||
                   (options->command && go_program_in_command(options->command)));
    if (reason && is_automatic(options))
        plan->choice =
            keep(plan, "chose --call-graph fp, %s; dwarf needs no frame pointers", reason);
    list_arguments(plan, options);
}

bool perf_plan_retreat(struct perf_plan *plan, const struct record_options *options,
                       struct span complaint)
{
    if (options->off_cpu && !plan->predates_bpf && span_contains(complaint, "no-bpf-event'")) {
        plan->predates_bpf = true;
        list_arguments(plan, options);
        return true;
    }
    if (options->off_cpu && !plan->without_wakers &&
        (span_contains(complaint, "sched_waking") || span_contains(complaint, "trac"))) {
        plan->without_wakers = true;
        list_arguments(plan, options);
        return true;
    }
    if (plan->is_go && span_contains(complaint, "event syntax")) {
        plan->is_go = false;
        list_arguments(plan, options);
        return true;
    }
    if (!is_automatic(options) || plan->method == METHOD_FRAME_POINTERS)
        return false;
    bool lacks_memory = span_contains(complaint, "mlock") || span_contains(complaint, "mmap");
    plan->method =
        lacks_memory && plan->method == METHOD_DWARF ? METHOD_DWARF_SMALL : METHOD_FRAME_POINTERS;
    plan->choice = plan->method == METHOD_FRAME_POINTERS
                       ? "chose --call-graph fp, as perf cannot copy stacks here"
                       : NULL;
    list_arguments(plan, options);
    return true;
}

void perf_plan_free(struct perf_plan *plan)
{
    ARRAY_FREE(plan->arguments);
    arena_free(&plan->texts);
}
