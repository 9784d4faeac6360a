#include "record/python/stops.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system/clock.h"
#include "base/system/remote.h"
#include "record/samplers/refusal.h"
#include "record/samplers/user_state.h"

#define STOP_SIGNAL SIGURG
#define MS INT64_C(1000000)

enum {
    BENCH_RATE = 499,
    EAGER_INTERVAL_MS = 2,
    USUAL_INTERVAL_MS = 20,
    /* An interpreter comes to know a new thread within this time. */
    EAGER_MS = 100,
    LOOK_AGAIN_MS = 100,
    /* A child that is about to exec must not be traced, or a setuid program would lose its rights.
     */
    YOUNG_CHILD_MS = 20,
    LONGEST_HOLD_MS = 250,
    LASTING_BLOCK = 3,
};

void python_stops_init(struct python_stops *self, struct python_threads *threads,
                       const struct rings *rings, const struct event_plan *plan)
{
    const struct sampling *sampling = threads->sampling;
    const struct record_options *options = sampling->options;
    *self = (struct python_stops){.threads = threads,
                                  .rings = rings,
                                  .attributes = sampling->stream.events.items[0].attributes};
    transfers_init(&self->transfers);
    self->is_possible = sampling->targets.count && self->attributes.sample_stack_user;
    self->wait_event = plan->first_for_waits < plan->tasks ? plan->first_for_waits : plan->blocked;
    self->attributes.inherit = self->attributes.enable_on_exec = 0;
    self->attributes.disabled = 1;
    if (self->attributes.freq && (!options->frequency || options->is_rate_advice))
        self->attributes.sample_freq = self->rate =
            MIN(self->attributes.sample_freq, options->frequency ? BENCH_RATE : PYTHON_RATE);
}

static struct thread_id id_of(const struct python_task *task)
{
    return (struct thread_id){task->pid, task->tid};
}

/* Samples */

/* On aarch64, a call that is to be restarted has been set back already. */
static bool is_of_stop(const struct python_stops *self, const struct perf_sample *sample,
                       const struct python_stop *stop)
{
    struct user_place place = user_state_place_of(sample, self->attributes.sample_regs_user);
    return stop->has_calls && place.stack_pointer == stop->stack_pointer &&
           (place.ip == stop->ip || place.ip == stop->ip + RESTART_DISTANCE);
}

/* Returns false if its stop is yet to come. */
static bool add_if_stopped(struct python_stops *self, const struct perf_record *record,
                           struct perf_sample sample)
{
    const struct python_task *task = pid_table_find(&self->threads->tasks, sample.tid);
    if (task && task->adopted && task->stop.time < (int64_t)sample.time)
        return false;
    struct span calls = task ? buffer_span(&task->stop.calls) : SPAN("");
    stream_add_taken(&self->threads->sampling->stream, record, sample, 0,
                     task && is_of_stop(self, &sample, &task->stop) ? &calls : NULL);
    return true;
}

void python_stops_take(struct python_stops *self, const struct perf_record *record,
                       struct perf_sample sample)
{
    if (add_if_stopped(self, record, sample))
        return;
    self->holding_since = self->samples.count ? self->holding_since : clock_ns(CLOCK_MONOTONIC);
    held_records_add(&self->samples, record, &sample, 0);
}

static void add_those_stopped(struct python_stops *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->samples.count; i++) {
        struct held_record *held = &self->samples.items[i];
        struct perf_record record;
        struct perf_sample sample =
            held_record_read(held, &self->threads->sampling->stream, &record);
        if (add_if_stopped(self, &record, sample))
            buffer_free(&held->bytes);
        else
            self->samples.items[kept++] = *held;
    }
    self->samples.count = kept;
}

static void close_events(struct python_task *task)
{
    while (task->events.count)
        close(task->events.items[--task->events.count]);
    task->adopted = 0;
}

/* A thread also blocks all signals for the moment in which it starts another. */
static bool blocks_stops(struct python_stops *self, struct python_task *task)
{
    bool blocks = proc_blocks_signal(task->pid, task->tid, STOP_SIGNAL);
    task->times_blocking = blocks ? task->times_blocking + 1 : 0;
    if (task->times_blocking == LASTING_BLOCK)
        interpreters_note_obstacle(&self->threads->interpreters,
                                   "a thread blocks SIGURG, by which it is stopped to be read; "
                                   "leave that signal out of its mask");
    return blocks;
}

void python_stops_release(struct python_stops *self)
{
    for (size_t i = 0; i < self->samples.count; i++) {
        struct held_record *held = &self->samples.items[i];
        struct python_task *task = pid_table_find(&self->threads->tasks, held->id.tid);
        if (task && task->adopted && blocks_stops(self, task))
            close_events(task);
        held_record_release(held, &self->threads->sampling->stream, NULL);
    }
    self->samples.count = 0;
}

bool python_stops_replaces(struct python_stops *self, const struct perf_sample *sample)
{
    struct python_task *task =
        python_threads_find(self->threads, (struct thread_id){sample->pid, sample->tid});
    if (task && !task->adopted && (int64_t)sample->time >= task->next_look)
        task->look_until = MAX(task->look_until, 1);
    return task && task->adopted && (int64_t)sample->time >= task->adopted;
}

/* Stops */

static void resume(enum __ptrace_request request, pid_t tid, int number)
{
    ptrace(request, tid, NULL, remote_pointer((uint64_t)number));
}

static bool is_own_signal(pid_t tid, int status)
{
    siginfo_t signal = {0};
    return status == STOP_SIGNAL && ptrace(PTRACE_GETSIGINFO, tid, NULL, &signal) == 0 &&
           signal.si_code >= POLL_IN && signal.si_code <= POLL_HUP;
}

static void read_stopped(struct python_stops *self, struct python_task *task)
{
    struct user_place place = user_state_place_of_stopped(task->tid);
    const struct span *calls =
        interpreters_read_calls(&self->threads->interpreters, id_of(task), &task->thread);
    task->stop.time = clock_ns(CLOCK_MONOTONIC);
    task->stop.ip = place.ip;
    task->stop.stack_pointer = place.stack_pointer;
    task->stop.has_calls = calls != NULL;
    if (calls)
        buffer_set(&task->stop.calls, *calls);
    if (self->wait_event)
        stream_add_sample(&self->threads->sampling->stream,
                          (struct made_sample){.event = self->wait_event,
                                               .thread = id_of(task),
                                               .time = task->stop.time,
                                               .mark = MARK_STOPPED});
}

/*
 * An ignored signal interrupts a call only because the thread is traced, so that is hidden too. Any
 * other is passed on, and a stop for job control lasts.
 */
static void serve(void *context, pid_t tid, int status)
{
    struct python_stops *self = context;
    struct python_task *task = pid_table_find(&self->threads->tasks, tid);
    int event = status >> 8;
    if (!transfers_take_stop(&self->transfers, tid, status))
        return;
    bool is_own = is_own_signal(tid, status);
    if (is_own && task)
        read_stopped(self, task);
    if (is_own || status == STOP_AT_CALL || (!event && proc_ignores_signal(tid, status))) {
        if (!transfers_hide_stop(&self->transfers, (struct thread_id){task ? task->pid : tid, tid}))
            resume(PTRACE_CONT, tid, 0);
    } else if (event == PTRACE_EVENT_EXEC) {
        unsigned long former_tid = (unsigned long)tid;
        ptrace(PTRACE_GETEVENTMSG, tid, NULL, &former_tid);
        python_threads_remove(self->threads, (pid_t)former_tid);
        python_threads_remove(self->threads, tid);
        resume(PTRACE_DETACH, tid, 0);
    } else if (event == PTRACE_EVENT_STOP && (status & UINT8_MAX) != SIGTRAP) {
        resume(PTRACE_LISTEN, tid, 0);
    } else {
        resume(PTRACE_CONT, tid, event ? 0 : status);
    }
}

void python_stops_serve(struct python_stops *self)
{
    tracing_take_stops(self->threads->sampling->command, serve, self);
    add_those_stopped(self);
    if (self->samples.count &&
        clock_ns(CLOCK_MONOTONIC) - self->holding_since > LONGEST_HOLD_MS * MS)
        python_stops_release(self);
}

void python_stops_end(struct python_stops *self)
{
    transfers_end(&self->transfers, self->threads->sampling->command, serve, self);
    python_stops_serve(self);
}

/* Adopting threads */

static bool open_event(struct python_stops *self, struct python_task *task, const struct ring *ring)
{
    int fd = open_perf_event(&self->attributes, task->tid, ring->cpu);
    if (fd < 0 && errno == EMFILE)
        interpreters_note_obstacle(&self->threads->interpreters,
                                   "each thread takes a file descriptor for each CPU; raise "
                                   "'ulimit -n'");
    if (fd < 0)
        return false;
    ARRAY_PUSH(task->events, fd);
    return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0 &&
           fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, task->tid}) == 0 &&
           fcntl(fd, F_SETSIG, STOP_SIGNAL) == 0 && fcntl(fd, F_SETFL, O_ASYNC) == 0;
}

static bool trace(struct python_stops *self, struct python_task *task)
{
    struct error cause;
    if (blocks_stops(self, task))
        return false;
    if (tracing_seize(task->tid, PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD))
        return true;
    int reason = errno;
    if (reason != ESRCH && proc_stat(task->pid, task->tid).state != 'Z') {
        refusal_of_ptrace(&cause, reason, task->pid);
        interpreters_note_obstacle(&self->threads->interpreters, cause.text);
    }
    return false;
}

static void adopt(struct python_stops *self, struct python_task *task)
{
    const struct pid_list *targets = &self->threads->sampling->targets;
    bool ok = trace(self, task);
    for (size_t i = 0; ok && i < rings_cpu_count(self->rings); i++)
        ok = open_event(self, task, rings_at(self->rings, i, RING_SAMPLES));
    if (!ok) {
        close_events(task);
        return;
    }
    task->adopted = clock_ns(CLOCK_MONOTONIC);
    for (size_t i = 0; i < task->events.count; i++)
        ioctl(task->events.items[i], PERF_EVENT_IOC_ENABLE, 0);
    for (size_t i = 0; i < targets->count; i++)
        self->has_target |= targets->items[i] == task->pid;
}

void python_stops_note_new_thread(struct python_stops *self, struct thread_id id)
{
    struct python_task *task = python_threads_find(self->threads, id);
    if (task)
        task->look_until = clock_ns(CLOCK_MONOTONIC) + EAGER_MS * MS;
}

static void note_new_processes(struct python_stops *self)
{
    const struct pid_table *processes = &self->threads->interpreters.processes;
    struct pid_list threads = {0};
    for (size_t i = 0; i < pid_table_count(processes); i++) {
        struct python_process *process = pid_table_at(processes, i);
        if (process->is_listed)
            continue;
        process->is_listed = true;
        proc_list(&threads, process->pid);
        for (size_t k = 0; k < threads.count; k++)
            python_stops_note_new_thread(self, (struct thread_id){process->pid, threads.items[k]});
    }
    ARRAY_FREE(threads);
}

static void look_at(struct python_stops *self, struct python_task *task, int64_t now)
{
    struct interpreters *interpreters = &self->threads->interpreters;
    const struct python_process *process = interpreters_find(interpreters, task->pid);
    if (process && process->forked && now - process->forked < YOUNG_CHILD_MS * MS)
        return;
    if (interpreters_bind(interpreters, id_of(task), &task->thread) &&
        python_thread_is_known(&task->thread))
        adopt(self, task);
    task->look_until = task->adopted || now >= task->look_until ? 0 : task->look_until;
    task->next_look = now + LOOK_AGAIN_MS * MS;
}

int python_stops_adopt(struct python_stops *self)
{
    struct python_threads *threads = self->threads;
    if (pid_table_count(&threads->interpreters.processes) == 0)
        return INT32_MAX;
    if (!self->is_possible) {
        interpreters_note_obstacle(
            &threads->interpreters,
            threads->sampling->targets.count
                ? "Python's functions need copies of the stack; leave out --call-graph"
                : "from Python 3.11 on they need brief stops, which -a does not make; record with "
                  "-p");
        return INT32_MAX;
    }
    note_new_processes(self);
    int64_t now = clock_ns(CLOCK_MONOTONIC);
    bool is_eager = false;
    for (size_t i = 0; i < pid_table_count(&threads->tasks); i++) {
        struct python_task *task = pid_table_at(&threads->tasks, i);
        if (task->look_until && !task->adopted)
            look_at(self, task, now);
        is_eager |= task->look_until && !task->adopted;
    }
    return is_eager ? EAGER_INTERVAL_MS : USUAL_INTERVAL_MS;
}
