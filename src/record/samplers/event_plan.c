#include "record/samplers/event_plan.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <unistd.h>

#include "formats/perf_data/events.h"
#include "model/event_name.h"
#include "record/samplers/refusal.h"
#include "record/samplers/tracepoints.h"
#include "record/samplers/user_state.h"

#define DEFAULT_EVENT "cpu-clock"

/* With the smallest ring, this leaves room for 15 samples. */
#define SMALL_STACK_COPY 32768U
#define PERFS_STACK_COPY 8192U

/* Names */

/* False if one is not among "u", "k" and up to three "p". */
static bool read_modifiers(struct perf_event_attr *attributes, struct span modifiers)
{
    bool user = span_contains(modifiers, "u");
    bool kernel = span_contains(modifiers, "k");
    size_t precision = 0;
    for (size_t i = 0; i < modifiers.length; i++)
        precision += modifiers.data[i] == 'p';
    attributes->exclude_user = kernel && !user;
    attributes->exclude_kernel = user && !kernel;
    attributes->exclude_hv = user || kernel;
    attributes->precise_ip = precision & 3;
    return precision <= 3 && precision + user + kernel == modifiers.length;
}

/* A tracepoint's number is left to be found. */
static bool read_event(struct perf_event_attr *attributes, struct span name)
{
    struct span base = event_name_parse(name).base;
    struct perf_attributes generic = {.type = TYPE_TRACEPOINT};
    for (size_t i = 0; i < name.length; i++) {
        if (is_one_of(name.data[i], "/{*?.="))
            return false;
    }
    if (!perf_event_parse(&generic, base) &&
        (!span_contains(base, ":") || span_starts(base, "mem:")))
        return false;
    *attributes = stream_attributes(generic.type, generic.config);
    return read_modifiers(attributes, span_from(name, base.length + 1));
}

/* The bytes of the stack to copy, or 0 for frame pointers. False if only perf can do what is asked.
 */
static bool read_call_graph(uint32_t *copy_size, const struct record_options *options)
{
    struct span size = span_of(options->call_graph);
    struct span method = span_take_field(&size, ',');
    uint64_t bytes = PERFS_STACK_COPY;
    if (!chooses_call_graph(options))
        bytes = !ALL_REGISTERS ? 0 : options->all_cpus ? SYSTEM_STACK_COPY : LARGEST_STACK_COPY;
    else if (span_is(method, "fp") && size.length == 0)
        bytes = 0;
    else if (!span_is(method, "dwarf") || !ALL_REGISTERS ||
             (size.length && !span_to_u64(size, &bytes)))
        return false;
    *copy_size = (uint32_t)MIN(bytes + 7, LARGEST_STACK_COPY) & ~7U;
    return true;
}

bool event_plan_is_possible(const struct record_options *options)
{
    struct perf_event_attr attributes;
    bool possible = read_call_graph(&(uint32_t){0}, options);
    for (size_t i = 0; i < options->events.count; i++) {
        for (struct span rest = span_of(options->events.items[i]); rest.length;)
            possible = read_event(&attributes, event_name_take(&rest)) && possible;
    }
    return possible;
}

/* What the kernel allows */

struct planner {
    struct event_plan *plan;
    struct sampling *sampling;
    const struct rings *rings;
    struct error *error;
    uint32_t copy_size;
    uint64_t frequency;
    uint64_t period;
};

static pid_t first_target(const struct sampling *sampling)
{
    return sampling->targets.count ? sampling->targets.items[0] : 0;
}

/* Tries it on this process, or on the whole system. Returns 0 or errno. */
static int try_event(struct perf_event_attr attributes, const struct sampling *sampling, int cpu)
{
    attributes.disabled = 1;
    int fd = open_perf_event(&attributes, sampling->targets.count ? 0 : -1, cpu);
    return fd < 0 ? errno : close(fd);
}

/* Some kernels refuse an event that excludes their code, unless it also excludes their frames. */
static void exclude_kernel(struct perf_event_attr *attributes)
{
    attributes->exclude_kernel = attributes->exclude_hv = attributes->exclude_callchain_kernel = 1;
}

static void notify(const struct planner *planner, const char *format, ...) PRINTF_LIKE(2, 3);

static void notify(const struct planner *planner, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_separate(&planner->sampling->notice, "; ");
    buffer_vprintf(&planner->sampling->notice, format, arguments);
    va_end(arguments);
}

static bool choose_rate(struct planner *planner)
{
    const struct record_options *options = planner->sampling->options;
    uint64_t limit = (uint64_t)MAX(proc_setting("perf_event_max_sample_rate", PROCESS_RATE), 1);
    uint64_t wanted = options->all_cpus ? SYSTEM_RATE : PROCESS_RATE;
    if (span_to_u64(span_of(options->period), &planner->period))
        return true;
    if (span_is(span_of(options->frequency), "max"))
        wanted = limit;
    else if (options->frequency && (!span_to_u64(span_of(options->frequency), &wanted) || !wanted))
        return FAIL(planner->error, "-F '%s': expected a whole number above 0, or max",
                    options->frequency);
    if (wanted > limit)
        notify(planner, "chose -F %" PRIu64 ", which is kernel.perf_event_max_sample_rate", limit);
    planner->frequency = MIN(wanted, limit);
    return true;
}

/* Events */

/* The kernel's chain comes with the copy too, as Go's system stack leads nowhere without it. */
static void add_stack(struct perf_event_attr *attributes, uint32_t copy_size)
{
    user_state_ask(attributes, copy_size ? ALL_REGISTERS : CHAIN_REGISTERS, copy_size);
}

/* A tracepoint comes in bursts, which a frequency would flatten and stack copies overflow. */
static void add_rate_and_stack(const struct planner *planner, struct perf_event_attr *attributes)
{
    const struct record_options *options = planner->sampling->options;
    bool is_tracepoint = attributes->type == PERF_TYPE_TRACEPOINT;
    if (planner->period) {
        attributes->sample_period = planner->period;
    } else {
        attributes->freq =
            !is_tracepoint || (options->frequency && planner->sampling->stream.events.count == 0 &&
                               !options->off_cpu);
        attributes->sample_freq = attributes->freq ? planner->frequency : 1;
        attributes->sample_type |= FIELD_PERIOD;
    }
    attributes->sample_type |= is_tracepoint ? FIELD_RAW : 0U;
    add_stack(attributes, is_tracepoint && !chooses_call_graph(options) ? 0 : planner->copy_size);
}

/* Whether it would give no sample at all with the kernel excluded. */
static bool is_of_the_kernel(const struct perf_event_attr *attributes)
{
    return attributes->exclude_user || attributes->type == PERF_TYPE_TRACEPOINT ||
           (attributes->type == PERF_TYPE_SOFTWARE &&
            (attributes->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
             attributes->config == PERF_COUNT_SW_CPU_MIGRATIONS));
}

static bool find_tracepoint(struct perf_event_attr *attributes, struct span name)
{
    uint64_t id = 0;
    tracepoints_mount();
    bool found = tracepoint_find(event_name_parse(name).base, &id);
    attributes->config = id;
    return found;
}

static enum opening check_permission(const struct planner *planner,
                                     struct perf_event_attr *attributes, const char *name)
{
    bool is_tracepoint = attributes->type == PERF_TYPE_TRACEPOINT;
    if (is_tracepoint && !find_tracepoint(attributes, span_of(name))) {
        if (errno == ENOENT)
            return OPENING_NEEDS_PERF; /* it may have modifiers that only perf knows */
        refusal_of_kernel_event(planner->error, name, true);
        return OPENING_FAILED;
    }
    if (!planner->plan->sees_kernel && is_of_the_kernel(attributes)) {
        refusal_of_kernel_event(planner->error, name, is_tracepoint);
        return OPENING_FAILED;
    }
    if (!planner->plan->sees_kernel || attributes->exclude_kernel)
        exclude_kernel(attributes);
    return OPENED;
}

/* On a processor with two kinds of core, only perf knows the events of the second. */
static enum opening check_support(const struct planner *planner, struct perf_event_attr attributes,
                                  const char *name)
{
    for (size_t i = 0; i < rings_cpu_count(planner->rings); i++) {
        int reason = try_event(attributes, planner->sampling,
                               rings_at(planner->rings, i, RING_SAMPLES)->cpu);
        if (reason == EACCES || reason == EPERM)
            refusal_of_kernel_event(planner->error, name, attributes.type == PERF_TYPE_TRACEPOINT);
        else if (reason == ENOENT || reason == EOPNOTSUPP || reason == ENODEV)
            error_set(planner->error,
                      "this processor, or its virtual machine, cannot sample %s; -e cpu-clock "
                      "works everywhere",
                      name);
        else if (reason)
            error_set(planner->error, "the kernel refuses %s: %s", name, strerror(reason));
        if (reason)
            return i > 0 ? OPENING_NEEDS_PERF : OPENING_FAILED;
    }
    return OPENED;
}

static enum opening try_to_add(const struct planner *planner, const char *name)
{
    struct sampling *sampling = planner->sampling;
    struct perf_event_attr attributes = {0};
    read_event(&attributes, span_of(name));
    bool counts_all = !attributes.exclude_user && !attributes.exclude_kernel;
    add_rate_and_stack(planner, &attributes);
    enum opening result = check_permission(planner, &attributes, name);
    result = result == OPENED ? check_support(planner, attributes, name) : result;
    if (result != OPENED)
        return result;
    if (stream_add_event(&sampling->stream, name, attributes) == 0 && event_is_clock(&attributes) &&
        counts_all && sampling->targets.count)
        sampling->account.period =
            planner->period ? planner->period : 1000000000 / planner->frequency;
    return OPENED;
}

static enum opening add_event(const struct planner *planner, struct span name)
{
    struct buffer text = {0};
    buffer_append(&text, name);
    enum opening result = try_to_add(planner, buffer_string(&text));
    buffer_free(&text);
    struct span base = event_name_parse(name).base;
    if (result != OPENING_FAILED || !(span_is(base, "cycles") || span_is(base, "cpu-cycles")) ||
        planner->period || try_to_add(planner, DEFAULT_EVENT) != OPENED)
        return result;
    notify(planner, "chose " DEFAULT_EVENT ", as cycles cannot be sampled here");
    return OPENED;
}

static enum opening add_events(const struct planner *planner)
{
    const struct arguments *events = &planner->sampling->options->events;
    enum opening result = events->count ? OPENED : add_event(planner, SPAN(DEFAULT_EVENT));
    for (size_t i = 0; i < events->count; i++) {
        for (struct span rest = span_of(events->items[i]); rest.length && result == OPENED;)
            result = add_event(planner, event_name_take(&rest));
    }
    return result;
}

static void add_wait_events(const struct planner *planner)
{
    struct sampling *sampling = planner->sampling;
    uint32_t copy_size = MIN(planner->copy_size, SWITCH_STACK_COPY);
    struct perf_event_attr switches =
        stream_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES);
    add_stack(&switches, copy_size);
    stream_add_event(&sampling->stream, OWN_SWITCH_EVENT, switches);

    struct perf_event_attr wakings = stream_attributes(PERF_TYPE_TRACEPOINT, 0);
    wakings.sample_type |= FIELD_RAW;
    add_stack(&wakings, copy_size);
    if (find_tracepoint(&wakings, SPAN(WAKING_EVENT)) &&
        try_event(wakings, sampling, planner->rings->list.items[0].cpu) == 0)
        stream_add_event(&sampling->stream, WAKING_EVENT, wakings);
    else
        notify(planner, NO_WAKERS_NOTICE);
}

/* Where the kernel may not give them, they are read from the process. */
static void notify_of_wait_stacks(const struct planner *planner)
{
    const struct pid_list *targets = &planner->sampling->targets;
    for (size_t i = 0; i < targets->count; i++) {
        if (user_state_is_readable(targets->items[i]))
            continue;
        struct error cause;
        refusal_of_ptrace(&cause, errno, targets->items[i]);
        notify(planner, "took no stacks of waits, as %s", cause.text);
        return;
    }
    notify(planner, "took stacks only of waits of 10 ms or more; with sudo all have them, and "
                    "name who ended them");
}

static void add_own_events(const struct planner *planner)
{
    struct event_plan *plan = planner->plan;
    struct sampling *sampling = planner->sampling;
    bool off_cpu = sampling->options->off_cpu;
    plan->first_for_waits = sampling->stream.events.count;
    if (off_cpu && plan->sees_kernel)
        add_wait_events(planner);
    else if (off_cpu)
        notify_of_wait_stacks(planner);

    struct perf_event_attr tasks = stream_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    tasks.mmap = tasks.mmap2 = tasks.comm = tasks.comm_exec = tasks.task = 1;
    tasks.context_switch = off_cpu;
    exclude_kernel(&tasks);
    plan->tasks = stream_add_event(&sampling->stream, "dummy", tasks);
    if (off_cpu && sampling->targets.count && BLOCKED_REGISTERS != 0 &&
        !(plan->sees_kernel && sampling->launches))
        plan->blocked = user_state_add_blocked_event(&sampling->stream);
}

static enum opening check_access(struct event_plan *plan, const struct sampling *sampling,
                                 struct error *error)
{
    struct perf_event_attr clock = stream_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    int cpu = sched_getcpu();
    plan->sees_kernel = try_event(clock, sampling, cpu) == 0;
    exclude_kernel(&clock);
    int reason = try_event(clock, sampling, cpu);
    if (reason)
        refusal_of_events(error, reason, sampling->launches ? getpid() : first_target(sampling));
    return reason ? OPENING_REFUSED : OPENED;
}

enum opening event_plan_make(struct event_plan *plan, struct rings *rings,
                             struct sampling *sampling, struct error *error)
{
    const struct record_options *options = sampling->options;
    struct planner planner = {.plan = plan, .sampling = sampling, .rings = rings, .error = error};
    if (check_access(plan, sampling, error) != OPENED)
        return OPENING_REFUSED;
    if (!choose_rate(&planner))
        return OPENING_FAILED;
    if (!rings_open(rings, options->off_cpu, options->off_cpu && plan->sees_kernel)) {
        error_set(error, "other recordings hold all the memory that this user may lock; end one, "
                         "or raise 'ulimit -l'");
        return OPENING_REFUSED;
    }
    read_call_graph(&planner.copy_size, options);
    if (rings->sample_room <= SMALL_RING && !chooses_call_graph(options))
        planner.copy_size = MIN(planner.copy_size,
                                (uint32_t)(rings->sample_room / (SMALL_RING / SMALL_STACK_COPY)));
    enum opening result = add_events(&planner);
    if (result == OPENED)
        add_own_events(&planner);
    return result;
}
