/*
 * Samples by stopping each running thread for a moment. A thread is traced for that moment only, so
 * its signals, its job control and its children are its own, and nothing is left if ncflame dies.
 */
#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/system/clock.h"
#include "record/python/interpreters.h"
#include "record/samplers/refusal.h"
#include "record/samplers/sampler.h"
#include "record/samplers/stop_weight.h"
#include "record/samplers/task_records.h"
#include "record/samplers/tracing.h"
#include "record/samplers/transfers.h"
#include "record/samplers/user_state.h"

enum {
    /* The kernel counts a thread's time in hundredths of a second, so a higher rate tells no more.
     */
    HIGHEST_RATE = 99,
    MOST_BACKLOG = 32 << 20,
    LAST_STOPS_MS = 200,
};

struct watched_process {
    pid_t pid;
    bool is_recorded;
    uint64_t mapped_bytes; /* when its mappings were last read */
    uint64_t stack_start;
    struct buffer mappings;
};

struct watched_thread {
    pid_t tid;
    pid_t pid;
    struct proc_stat stat;
    struct stop_weight weight;
    int64_t switches; /* when its wait began */
    bool is_waiting;
    bool is_stopping;
    struct python_thread python;
};

struct stop_sampler {
    struct sampler sampler;
    struct sampling *sampling;
    int64_t period;
    int64_t next_round;
    size_t blocked_event;       /* or 0 */
    bool has_begun;             /* so a thread that is found is a new one */
    struct pid_table processes; /* all that there are */
    struct pid_table threads;
    struct pid_list ids;
    struct user_state state;
    struct interpreters interpreters;
    struct transfers transfers;
};

static struct thread_id id_of(const struct watched_thread *thread)
{
    return (struct thread_id){thread->pid, thread->tid};
}

/* Samples */

static void update_mappings(struct stop_sampler *self, const struct watched_thread *thread,
                            struct proc_stat now)
{
    struct sample_stream *stream = &self->sampling->stream;
    struct watched_process *process = pid_table_find(&self->processes, thread->pid);
    size_t start = stream->bytes.length;
    if (!process || now.state == 'Z' ||
        (process->mapped_bytes == now.mapped_bytes && process->stack_start == now.stack_start))
        return;
    describe_mappings(stream, id_of(thread), &process->mappings, clock_ns(CLOCK_MONOTONIC));
    interpreters_follow(&self->interpreters, start);
    process->mapped_bytes = now.mapped_bytes;
    process->stack_start = now.stack_start;
}

static void add_sample(struct stop_sampler *self, const struct watched_thread *thread,
                       struct made_sample sample)
{
    update_mappings(self, thread, proc_stat(thread->pid, thread->tid));
    sample.thread = id_of(thread);
    sample.time = clock_ns(CLOCK_MONOTONIC);
    user_state_add_sample(&self->state, &self->sampling->stream, sample);
}

static const struct span *read_calls(struct stop_sampler *self, struct watched_thread *thread)
{
    return interpreters_read_calls(&self->interpreters, id_of(thread), &thread->python);
}

/* A signal that came meanwhile is passed on. */
static void sample_stopped(void *context, pid_t tid, int status)
{
    struct stop_sampler *self = context;
    struct watched_thread *thread = pid_table_find(&self->threads, tid);
    if (!transfers_take_stop(&self->transfers, tid, status))
        return;
    bool is_own_stop = status == (SIGTRAP | PTRACE_EVENT_STOP << 8) || status == STOP_AT_CALL;
    int64_t weight =
        thread && thread->is_stopping && user_state_of_stopped(&self->state, tid)
            ? stop_weight_claim(&thread->weight, id_of(thread), &thread->stat, self->period)
            : 0;
    const struct span *calls = weight > 0 ? read_calls(self, thread) : NULL;
    if (!thread || !is_own_stop || !transfers_hide_stop(&self->transfers, id_of(thread)))
        syscall(SYS_ptrace, PTRACE_DETACH, tid, 0L, is_own_stop || status >> 8 ? 0L : (long)status);
    if (thread)
        thread->is_stopping = false;
    if (weight <= 0)
        return;
    add_sample(self, thread, (struct made_sample){.period = (uint64_t)weight, .python = calls});
    cpu_account_charge(&self->sampling->account, thread->pid, (uint64_t)weight);
}

static void take_stops(struct stop_sampler *self)
{
    tracing_take_stops(self->sampling->command, sample_stopped, self);
}

/* A wait is known only to the nearest round. A thread that has switched since has begun another. */
static void follow_waits(struct stop_sampler *self, struct watched_thread *thread, int64_t now)
{
    struct sample_stream *stream = &self->sampling->stream;
    bool waits = thread->stat.state != 'R';
    int64_t switches =
        waits ? proc_status(thread->pid, thread->tid, "voluntary_ctxt_switches") : -1;
    if (thread->is_waiting && switches == thread->switches)
        return;
    if (thread->is_waiting)
        describe_switch(stream, id_of(thread), false, now);
    bool has_stack = waits && user_state_of_blocked(&self->state, id_of(thread));
    /* A call that finds no need to wait shows the state of waiting for a moment. */
    thread->is_waiting = has_stack || (waits && errno != 0);
    thread->switches = switches;
    if (thread->is_waiting)
        describe_switch(stream, id_of(thread), true, now);
    if (!has_stack)
        return;
    const struct span *calls = read_calls(self, thread);
    if (calls && (proc_stat(thread->pid, thread->tid).state == 'R' ||
                  proc_status(thread->pid, thread->tid, "voluntary_ctxt_switches") != switches))
        calls = NULL;
    add_sample(self, thread,
               (struct made_sample){.event = self->blocked_event, .period = 1, .python = calls});
}

/* A thread that execs takes the id of the main one, which vanishes without a word to its tracer. */
static void notice_replacement(struct stop_sampler *self, struct watched_thread *thread,
                               struct proc_stat now)
{
    if ((thread->is_stopping || transfers_has(&self->transfers, thread->tid)) &&
        proc_status(thread->pid, thread->tid, "TracerPid") == 0) {
        thread->is_stopping = false;
        transfers_forget(&self->transfers, thread->tid);
    }
    if (now.cpu_ns < thread->stat.cpu_ns)
        stop_weight_start(&thread->weight, &now);
}

static void stop_if_running(struct watched_thread *thread)
{
    if (thread->stat.state == 'R' && thread->stat.cpu_ns > thread->weight.claimed_ns)
        thread->is_stopping = tracing_seize(thread->tid, PTRACE_O_TRACESYSGOOD) &&
                              ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL) == 0;
    else
        stop_weight_pass(&thread->weight, id_of(thread));
}

/* False if it has ended. */
static bool look_at(struct stop_sampler *self, struct watched_thread *thread)
{
    if (!stop_weight_look(&thread->weight, id_of(thread)) && thread->stat.state != 'R')
        return true;
    struct sample_stream *stream = &self->sampling->stream;
    struct proc_stat stat = proc_stat(thread->pid, thread->tid);
    int64_t now = clock_ns(CLOCK_MONOTONIC);
    bool is_new = !thread->stat.state;
    if (stat.state == 'Z') {
        if (!is_new)
            describe_exit(stream, id_of(thread), now);
        return false;
    }
    notice_replacement(self, thread, stat);
    if (thread->is_stopping)
        return true;
    if (is_new || strcmp(stat.name, thread->stat.name) != 0 ||
        stat.stack_start != thread->stat.stack_start)
        describe_thread(stream, id_of(thread), stat.name, now);
    if (is_new && self->blocked_event)
        describe_switch(stream, id_of(thread), false, now);
    if (is_new && !self->has_begun)
        stop_weight_start(&thread->weight, &stat);
    thread->stat = stat;
    if (is_new)
        update_mappings(self, thread, stat);
    if (self->blocked_event)
        follow_waits(self, thread, now);
    stop_if_running(thread);
    return true;
}

/* Who is there */

static void find_processes(struct stop_sampler *self)
{
    proc_list(&self->ids, 0);
    size_t listed = 0;
    for (size_t i = 0; i < pid_table_count(&self->processes);) {
        struct watched_process *process = pid_table_at(&self->processes, i);
        while (listed < self->ids.count && self->ids.items[listed] < process->pid)
            listed++;
        if (listed < self->ids.count && self->ids.items[listed] == process->pid) {
            i++;
            continue;
        }
        buffer_free(&process->mappings);
        pid_table_remove(&self->processes, process->pid);
    }
    for (size_t i = 0; i < self->ids.count; i++) {
        pid_t pid = self->ids.items[i];
        if (pid_table_find(&self->processes, pid))
            continue;
        const struct watched_process *parent =
            self->has_begun ? pid_table_find(&self->processes, proc_stat(pid, 0).parent) : NULL;
        bool is_recorded = parent && parent->is_recorded;
        ((struct watched_process *)pid_table_add(&self->processes, pid))->is_recorded = is_recorded;
        if (is_recorded)
            cpu_account_open(&self->sampling->account, pid, true);
    }
}

static void find_threads(struct stop_sampler *self)
{
    for (size_t i = 0; i < pid_table_count(&self->processes); i++) {
        const struct watched_process *process = pid_table_at(&self->processes, i);
        if (!process->is_recorded)
            continue;
        proc_list(&self->ids, process->pid);
        for (size_t k = 0; k < self->ids.count; k++)
            ((struct watched_thread *)pid_table_add(&self->threads, self->ids.items[k]))->pid =
                process->pid;
    }
}

static void look_at_all(struct stop_sampler *self)
{
    find_processes(self);
    find_threads(self);
    for (size_t i = 0; i < pid_table_count(&self->threads); take_stops(self)) {
        struct watched_thread *thread = pid_table_at(&self->threads, i);
        if (look_at(self, thread))
            i++;
        else
            pid_table_remove(&self->threads, thread->tid);
    }
    self->has_begun = true;
}

/* A thread that stops sends SIGCHLD, for which this is called at once. */
static void collect(struct sampler *sampler)
{
    struct stop_sampler *self = (struct stop_sampler *)sampler;
    int64_t now = clock_ns(CLOCK_MONOTONIC);
    take_stops(self);
    if (now >= self->next_round) {
        self->next_round = MAX(self->next_round + self->period, now + self->period / 2);
        if (stream_backlog(&self->sampling->stream) < MOST_BACKLOG)
            look_at_all(self);
    }
    sampler->interval_ms = (int)MIN((self->next_round - now) / 1000000 + 1, INT32_MAX);
}

static int64_t cpu_bound(const struct sampler *sampler)
{
    (void)sampler;
    return 0;
}

static bool any_is_stopping(const struct stop_sampler *self)
{
    for (size_t i = 0; i < pid_table_count(&self->threads); i++) {
        if (((const struct watched_thread *)pid_table_at(&self->threads, i))->is_stopping)
            return true;
    }
    return false;
}

/* The kernel would let them go anyway, but would not hide the stop. */
static void stop(struct sampler *sampler)
{
    struct stop_sampler *self = (struct stop_sampler *)sampler;
    self->next_round = INT64_MAX;
    for (int left = LAST_STOPS_MS; left > 0 && any_is_stopping(self); left--) {
        poll(NULL, 0, 1);
        take_stops(self);
    }
    transfers_end(&self->transfers, self->sampling->command, sample_stopped, self);
}

/* Opening */

/* Asks for both rights without touching it: that to the system call, and that to the process. */
static bool may_trace(pid_t pid, struct error *error)
{
    ptrace(PTRACE_CONT, pid, NULL, NULL);
    bool is_allowed = errno == ESRCH && user_state_is_readable(pid);
    int reason = errno;
    if (is_allowed && proc_status(pid, 0, "TracerPid") == 0)
        return true;
    refusal_of_ptrace(error, reason, pid);
    return false;
}

static bool can_do(const struct record_options *options, uint64_t *rate, struct error *error)
{
    struct span event = span_of(options->events.count ? options->events.items[0] : "cpu-clock");
    if (!ALL_REGISTERS)
        return FAIL(error, "ptrace can sample only on x86-64 and aarch64");
    if (options->all_cpus)
        return FAIL(error, "ptrace cannot sample the whole system; give a command, or -p");
    if (options->events.count > 1 || options->period ||
        !(span_is(event, "cpu-clock") || span_is(event, "task-clock")))
        return FAIL(error, "ptrace can sample only CPU time; leave out -e and -c");
    if (!span_to_u64(span_of(options->frequency), rate) || *rate == 0 || *rate > HIGHEST_RATE)
        *rate = HIGHEST_RATE;
    return true;
}

static void begin_stream(struct stop_sampler *self, uint64_t rate)
{
    struct sample_stream *stream = &self->sampling->stream;
    struct perf_event_attr clock = stream_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
    clock.freq = 1;
    clock.sample_freq = rate;
    clock.sample_type |= FIELD_PERIOD;
    clock.context_switch = self->sampling->options->off_cpu;
    user_state_ask(&clock, ALL_REGISTERS, OWN_STACK_COPY);
    stream_add_event(stream, "cpu-clock", clock);
    if (clock.context_switch)
        self->blocked_event = user_state_add_blocked_event(stream);
    stream_begin(stream);
}

enum opening stop_sampler_open(struct sampler **sampler, struct sampling *sampling,
                               struct error *error)
{
    uint64_t rate = 0;
    if (!can_do(sampling->options, &rate, error))
        return OPENING_FAILED;
    struct stop_sampler *self = allocate(1, sizeof *self);
    self->sampler = (struct sampler){1, collect, cpu_bound, stop};
    self->sampling = sampling;
    self->period = (int64_t)(1000000000 / rate);
    self->processes = PID_TABLE(struct watched_process);
    self->threads = PID_TABLE(struct watched_thread);
    interpreters_init(&self->interpreters, sampling);
    transfers_init(&self->transfers);
    *sampler = &self->sampler;

    find_processes(self);
    self->has_begun = sampling->launches;
    for (size_t i = 0; i < sampling->targets.count; i++) {
        pid_t pid = sampling->targets.items[i];
        if (!may_trace(pid, error))
            return OPENING_REFUSED;
        ((struct watched_process *)pid_table_add(&self->processes, pid))->is_recorded = true;
        cpu_account_open(&sampling->account, pid, false);
    }
    sampling->account.period = (uint64_t)self->period;
    sampling->facts.profiler = PROFILER_STOPS;
    sampling->facts.sampling.is_user_only = true;
    begin_stream(self, rate);
    return OPENED;
}
