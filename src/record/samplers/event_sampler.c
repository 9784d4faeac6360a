/* Samples with the kernel's perf events. */
#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/id_map.h"
#include "base/system/clock.h"
#include "formats/perf_data/records.h"
#include "record/python/stops.h"
#include "record/samplers/event_plan.h"
#include "record/samplers/refusal.h"
#include "record/samplers/stack_top.h"
#include "record/samplers/task_records.h"
#include "record/samplers/tracepoints.h"
#include "record/samplers/user_state.h"

/* While the reader is behind by so many bytes, these records are dropped. */
static const size_t most_backlog[RING_KINDS] = {
    [RING_WAIT_STACKS] = 8 << 20, [RING_SAMPLES] = 32 << 20, [RING_TASKS] = 64 << 20};

enum {
    INTERVAL_MS = 125,
    /* Together these give a stack to each wait of 10 ms. */
    WATCHING_INTERVAL_MS = 4,
    LONG_WAIT_NS = 3000000,
    PYTHON_WATCHING_INTERVAL_MS = 2,
    MOST_RESCANS = 16,
    DESCRIBE_EVERY_NS = 1000000000,
};

struct known_thread {
    pid_t tid;
    pid_t pid;
    int64_t switched;   /* when it last did, as far as is known */
    bool has_inherited; /* its events */
    bool lacks_stack;   /* it has been blocked since then */
    struct stack_top top;
};

struct event_sampler {
    struct sampler sampler;
    struct sampling *sampling;
    struct event_plan plan;
    struct rings rings;
    ARRAY(int) fds;
    ARRAY(int) first_fds; /* those of the first event */
    struct id_map event_of_id;
    struct pid_table threads; /* unless it is the whole system */
    size_t threads_checked;   /* how many of them lived when that was last checked */
    uint64_t dropped;
    int64_t attached;         /* to running processes, on CLOCK_BOOTTIME; or 0 */
    int64_t next_description; /* of all processes, at the earliest */
    struct user_state state;
    struct python_threads python;
    struct python_stops stops;
    int64_t slowed; /* when the first event was slowed down, or found not to be for that; or 0 */
    uint64_t slow_period;
    bool has_stopped;
};

/* Records */

static void note_fork(struct event_sampler *self, struct thread_id id)
{
    struct known_thread *thread = pid_table_add(&self->threads, id.tid);
    thread->pid = id.pid;
    thread->has_inherited = true;
    if (id.pid == id.tid)
        cpu_account_open(&self->sampling->account, id.pid, true);
    else
        python_stops_note_new_thread(&self->stops, id);
}

static void follow_task(struct event_sampler *self, const struct perf_record *record)
{
    uint32_t type = record->header.type;
    struct span body = span_from(record->bytes, sizeof record->header);
    pid_t ids[4]; /* the pid and its parent's, then the same for the tid */
    if (type == RECORD_FORK || type == RECORD_EXIT)
        memcpy(ids, body.data, sizeof ids);
    if (type == RECORD_FORK)
        note_fork(self, (struct thread_id){ids[0], ids[2]});
    else if (type == RECORD_EXIT)
        pid_table_remove(&self->threads, ids[2]);
    if (type != RECORD_SWITCH || !self->plan.blocked)
        return;

    /* The rings are read one after another, so a later switch may have come first. */
    struct thread_id id;
    memcpy(&id, body.data, sizeof id);
    struct known_thread *thread = pid_table_add(&self->threads, id.tid);
    int64_t time = (int64_t)word_at(body, 1);
    if (time < thread->switched)
        return;
    thread->pid = id.pid;
    thread->switched = time;
    thread->lacks_stack =
        !self->plan.sees_kernel &&
        (record->header.misc & (MISC_SWITCH_OUT | MISC_SWITCH_PREEMPTED)) == MISC_SWITCH_OUT;
}

/* A stream has room for few ids, so the kernel's, one for each thread and CPU, become the event's.
 */
static uint64_t own_id(const struct event_sampler *self, uint64_t kernel_id)
{
    uint32_t event = id_map_get(&self->event_of_id, 0, kernel_id);
    return (event == NO_ID ? self->plan.tasks : event) + 1;
}

/* Those of the events that stop Python threads have no id of ours, and count as the first's. */
static void take_sample(struct event_sampler *self, const struct perf_record *record, size_t event)
{
    struct sample_stream *stream = &self->sampling->stream;
    bool stops = event == NO_ID;
    struct perf_sample sample;
    event = stops ? 0 : event;
    if (!stream_read_sample(stream, event, record, &sample) ||
        (event == 0 && !stops && python_stops_replaces(&self->stops, &sample)))
        return;
    struct known_thread *thread =
        sample.pid == sample.tid ? pid_table_find(&self->threads, sample.tid) : NULL;
    if (thread)
        stack_top_cut(&thread->top, &sample,
                      stream->events.items[event].attributes.sample_regs_user);
    if (event == 0 && self->slow_period && (int64_t)sample.time > self->slowed)
        sample.period = self->slow_period; /* a clock goes on stating its first */
    if (event == 0)
        cpu_account_charge(&self->sampling->account, sample.pid, sample.period);
    if (stops)
        python_stops_take(&self->stops, record, sample);
    else if (event == self->plan.first_for_waits && !self->has_stopped &&
             python_threads_find(&self->python, (struct thread_id){sample.pid, sample.tid}))
        held_records_add(&self->python.waits, record, &sample, event);
    else
        stream_add_taken(stream, record, sample, event, NULL);
}

static void take_other(struct event_sampler *self, const struct perf_record *record)
{
    struct buffer *out = &self->sampling->stream.bytes;
    uint64_t id = own_id(self, word_at(record->bytes, word_count(record->bytes) - 1));
    buffer_append(out, record->bytes);
    memcpy(out->data + out->length - sizeof id, &id, sizeof id);
    if (record->header.type != RECORD_SWITCH && record->header.type != RECORD_SWITCH_CPU_WIDE)
        interpreters_follow(&self->python.interpreters, out->length - record->bytes.length);
}

/* Stacks of waits may go, as the switches themselves keep the times true. */
static void take(void *context, const struct perf_record *record, enum ring_kind kind)
{
    struct event_sampler *self = context;
    struct sampling *sampling = self->sampling;
    bool is_sample = record->header.type == RECORD_SAMPLE;
    size_t event = is_sample ? id_map_get(&self->event_of_id, 0, word_at(record->bytes, 1)) : 0;
    if (is_sample)
        kind = event_plan_ring(&self->plan, event == NO_ID ? 0 : event);
    else
        python_threads_follow(&self->python, record);
    if (!is_sample && sampling->targets.count)
        follow_task(self, record);
    bool is_loss = record->header.type == RECORD_LOST;
    bool drops = stream_backlog(&sampling->stream) > most_backlog[kind];
    self->rings.has_lost_tasks |= drops && kind == RING_TASKS;
    if (drops || (is_loss && kind == RING_WAIT_STACKS)) {
        *(kind == RING_WAIT_STACKS ? &sampling->facts.losses.wait_stacks : &self->dropped) +=
            is_loss ? word_at(record->bytes, 2) : 1;
        return;
    }
    if (is_sample)
        take_sample(self, record, event);
    else
        take_other(self, record);
    sampling->stream.has_news = true;
}

static void report_dropped(struct event_sampler *self)
{
    struct sample_stream *stream = &self->sampling->stream;
    uint64_t fields[] = {1, self->dropped};
    if (!self->dropped || stream_backlog(stream) > most_backlog[RING_TASKS])
        return;
    stream_add(stream, (struct perf_record_header){.type = RECORD_LOST}, &BYTES_OF(fields), 1,
               &(struct thread_id){0}, clock_ns(CLOCK_MONOTONIC));
    self->dropped = 0;
}

static void describe_running(struct event_sampler *self, pid_t pid, int64_t time)
{
    size_t start = self->sampling->stream.bytes.length;
    describe_process(&self->sampling->stream, pid, time);
    interpreters_follow(&self->python.interpreters, start);
}

/* Its fork may have been lost too. A child that is older than the events has not inherited them. */
static bool is_recorded(const struct event_sampler *self, pid_t pid)
{
    while (!pid_table_find(&self->threads, pid)) {
        struct proc_stat stat = proc_stat(pid, 0);
        if (!stat.parent || stat.started_ns < self->attached)
            return false;
        pid = stat.parent;
    }
    return true;
}

/* Code whose mapping was lost would stay nameless for good. */
static void make_up_for_lost_tasks(struct event_sampler *self)
{
    int64_t now = clock_ns(CLOCK_MONOTONIC);
    if (!self->rings.has_lost_tasks || now < self->next_description ||
        stream_backlog(&self->sampling->stream) > most_backlog[RING_TASKS])
        return;
    self->rings.has_lost_tasks = false;
    self->next_description = now + DESCRIBE_EVERY_NS;
    struct pid_list all = {0};
    proc_list(&all, 0);
    for (size_t i = 0; i < all.count; i++) {
        if (!self->sampling->targets.count || is_recorded(self, all.items[i]))
            describe_running(self, all.items[i], now);
    }
    ARRAY_FREE(all);
}

/* The copy counts only if the thread has not run meanwhile. Threads may move in their table. */
static void take_stack_of_blocked(struct event_sampler *self, struct known_thread thread)
{
    struct made_sample sample = {
        .event = self->plan.blocked, .thread = {thread.pid, thread.tid}, .period = 1};
    if (!user_state_of_blocked(&self->state, sample.thread))
        return;
    sample.python = python_threads_read_calls(&self->python, sample.thread);
    sample.time = clock_ns(CLOCK_MONOTONIC);
    rings_drain(&self->rings, take, self);
    const struct known_thread *now = pid_table_find(&self->threads, thread.tid);
    if (now && now->switched == thread.switched)
        user_state_add_sample(&self->state, &self->sampling->stream, sample);
}

/* Its exit may have been taken before its fork or its last switch. */
static void forget_ended_threads(struct event_sampler *self)
{
    for (size_t i = pid_table_count(&self->threads); i-- > 0;) {
        const struct known_thread *thread = pid_table_at(&self->threads, i);
        if (kill(thread->tid, 0) != 0 && errno == ESRCH)
            pid_table_remove(&self->threads, thread->tid);
    }
    python_threads_remove_ended(&self->python);
    self->threads_checked =
        MAX(pid_table_count(&self->threads), pid_table_count(&self->python.tasks));
}

static void drain_with_python_calls(struct event_sampler *self)
{
    python_stops_serve(&self->stops);
    rings_drain(&self->rings, take, self);
    if (self->python.waits.count) {
        python_threads_read_waits(&self->python);
        rings_drain(&self->rings, take, self);
        python_threads_release_waits(&self->python);
    }
    if (self->has_stopped)
        python_stops_release(&self->stops);
    self->sampling->stream.awaits_records = self->stops.samples.count > 0;
}

/*
 * A Python program's samples of the first event are not used, but each still costs it an interrupt.
 * Inherited events cannot be changed, so it is done only if there are none.
 */
static void slow_down_for_python(struct event_sampler *self)
{
    struct sampling *sampling = self->sampling;
    uint64_t rate = self->stops.rate;
    uint64_t period = 1000000000 / rate;
    bool is_clock = event_is_clock(&sampling->stream.events.items[0].attributes);
    self->slowed = clock_ns(CLOCK_MONOTONIC);
    forget_ended_threads(self);
    for (size_t i = 0; i < pid_table_count(&self->threads); i++) {
        if (((const struct known_thread *)pid_table_at(&self->threads, i))->has_inherited)
            return;
    }
    self->slow_period = is_clock ? period : 0;
    for (size_t i = 0; i < self->first_fds.count; i++)
        ioctl(self->first_fds.items[i], PERF_EVENT_IOC_PERIOD, is_clock ? &period : &rate);
    sampling->account.period = sampling->account.period ? period : 0;
    sampling->facts.sampling.frequency = rate;
    stream_add_facts(&sampling->stream, &sampling->facts);
}

static int interval_of(const struct event_sampler *self)
{
    if (self->sampling->options->off_cpu && pid_table_count(&self->python.interpreters.processes))
        return PYTHON_WATCHING_INTERVAL_MS;
    if (self->plan.blocked && !self->plan.sees_kernel)
        return WATCHING_INTERVAL_MS;
    /* Where a mapping does not wake the sampler, a command's interpreter must still be found soon.
     */
    int64_t age_ms = (clock_ns(CLOCK_MONOTONIC) - self->sampling->released) / 1000000;
    bool wakes = self->rings.kinds > 1 && !self->sampling->options->off_cpu;
    return wakes ? INTERVAL_MS : (int)CLAMP(age_ms / 4, WATCHING_INTERVAL_MS, INTERVAL_MS);
}

static void collect(struct sampler *sampler)
{
    struct event_sampler *self = (struct event_sampler *)sampler;
    drain_with_python_calls(self);
    int python_interval = self->has_stopped ? 0 : python_stops_adopt(&self->stops);
    sampler->interval_ms = MIN(interval_of(self), python_interval);
    if (self->stops.has_target && self->stops.rate && !self->slowed)
        slow_down_for_python(self);
    report_dropped(self);
    make_up_for_lost_tasks(self);
    if (MAX(pid_table_count(&self->threads), pid_table_count(&self->python.tasks)) >
        2 * self->threads_checked)
        forget_ended_threads(self);
    int64_t long_ago = clock_ns(CLOCK_MONOTONIC) - LONG_WAIT_NS;
    for (size_t i = 0; self->plan.blocked && i < pid_table_count(&self->threads); i++) {
        struct known_thread *thread = pid_table_at(&self->threads, i);
        if (!thread->lacks_stack || thread->switched > long_ago ||
            stream_backlog(&self->sampling->stream) > most_backlog[RING_WAIT_STACKS])
            continue;
        thread->lacks_stack = false;
        take_stack_of_blocked(self, *thread);
    }
}

/* Opening */

/* On each CPU. `tid` is -1 for the whole system. On failure errno tells why. */
static bool open_event(struct event_sampler *self, size_t event, pid_t tid)
{
    struct perf_event_attr attributes = self->sampling->stream.events.items[event].attributes;
    attributes.disabled = 1;
    for (size_t i = 0; i < rings_cpu_count(&self->rings); i++) {
        const struct ring *ring = rings_at(&self->rings, i, event_plan_ring(&self->plan, event));
        uint64_t id = 0;
        int fd = open_perf_event(&attributes, tid, ring->cpu);
        if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) != 0 ||
            ioctl(fd, PERF_EVENT_IOC_ID, &id) != 0)
            return false;
        id_map_set(&self->event_of_id, 0, id, (uint32_t)event);
        ARRAY_PUSH(self->fds, fd);
        if (event == 0)
            ARRAY_PUSH(self->first_fds, fd);
    }
    return true;
}

static bool open_thread(struct event_sampler *self, pid_t tid)
{
    size_t first = self->fds.count;
    for (size_t event = 0; event <= self->plan.tasks; event++) {
        if (!open_event(self, event, tid))
            return false;
    }
    /* From the end, so that mappings and switches are known before any sample. */
    for (size_t i = self->fds.count; i > first && !self->sampling->launches; i--)
        ioctl(self->fds.items[i - 1], PERF_EVENT_IOC_ENABLE, 0);
    return true;
}

/* A thread that an opened one starts inherits its events, and is known by its fork. */
static bool attach(struct event_sampler *self, pid_t pid)
{
    struct pid_list threads = {0};
    bool any = false;
    bool has_news = true;
    for (int scans = 0; has_news && scans < MOST_RESCANS; scans++) {
        has_news = false;
        proc_list(&threads, pid);
        for (size_t i = 0; i < threads.count; i++) {
            pid_t tid = threads.items[i];
            rings_drain(&self->rings, take, self);
            if (pid_table_find(&self->threads, tid))
                continue;
            *(struct known_thread *)pid_table_add(&self->threads, tid) = (struct known_thread){
                .tid = tid, .pid = pid, .lacks_stack = !self->sampling->launches};
            if (open_thread(self, tid))
                any = has_news = true;
            else if (errno != ESRCH)
                return false;
        }
    }
    ARRAY_FREE(threads);
    errno = ESRCH;
    return any;
}

static void describe_start(struct event_sampler *self)
{
    struct sampling *sampling = self->sampling;
    for (size_t i = 0; i <= self->plan.tasks; i++) {
        sampling->stream.events.items[i].attributes.inherit = sampling->targets.count > 0;
        sampling->stream.events.items[i].attributes.enable_on_exec = sampling->launches;
    }
    stream_begin(&sampling->stream);
    tracepoints_describe(&sampling->stream);
    if (self->plan.sees_kernel)
        sampling->is_kernel_hidden = !describe_kernel(&sampling->stream);
    sampling->facts.sampling.is_user_only = !self->plan.sees_kernel;
}

static bool open_system(struct event_sampler *self, struct error *error)
{
    struct pid_list all = {0};
    if (!open_thread(self, -1)) {
        refusal_of_events(error, errno, 0);
        return false;
    }
    proc_list(&all, 0);
    for (size_t i = 0; i < all.count; i++) {
        describe_running(self, all.items[i], 0);
        rings_drain(&self->rings, take, self);
    }
    ARRAY_FREE(all);
    return true;
}

static bool open_processes(struct event_sampler *self, struct error *error)
{
    struct sampling *sampling = self->sampling;
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    for (size_t i = 0; i < sampling->targets.count; i++) {
        pid_t pid = sampling->targets.items[i];
        if (!attach(self, pid)) {
            refusal_of_events(error, errno, pid);
            return false;
        }
        cpu_account_open(&sampling->account, pid, false);
        if (!sampling->launches)
            describe_running(self, pid, 0);
    }
    self->attached = sampling->launches ? 0 : clock_ns(CLOCK_BOOTTIME);
    return true;
}

static int64_t cpu_bound(const struct sampler *sampler)
{
    const struct event_sampler *self = (const struct event_sampler *)sampler;
    int64_t sum = 0;
    for (size_t i = 0; i < self->first_fds.count && self->sampling->account.period; i++) {
        int64_t count = 0;
        sum += read(self->first_fds.items[i], &count, sizeof count) == sizeof count ? count : 0;
    }
    return sum;
}

static void stop(struct sampler *sampler)
{
    struct event_sampler *self = (struct event_sampler *)sampler;
    for (size_t i = 0; i < self->fds.count; i++)
        ioctl(self->fds.items[i], PERF_EVENT_IOC_DISABLE, 0);
    python_stops_end(&self->stops);
    rings_drain(&self->rings, take, self);
    python_threads_remove_all(&self->python);
    self->has_stopped = true;
}

enum opening event_sampler_open(struct sampler **sampler, struct sampling *sampling,
                                struct error *error)
{
    struct event_sampler *self = allocate(1, sizeof *self);
    self->sampler = (struct sampler){0, collect, cpu_bound, stop};
    self->sampling = sampling;
    self->threads = PID_TABLE(struct known_thread);
    *sampler = &self->sampler;
    enum opening result = event_plan_make(&self->plan, &self->rings, sampling, error);
    if (result != OPENED)
        return result;
    python_threads_init(&self->python, sampling);
    python_stops_init(&self->stops, &self->python, &self->rings, &self->plan);
    for (size_t i = 0; i < self->rings.list.count; i++)
        ARRAY_PUSH(sampling->waits,
                   (struct pollfd){.fd = self->rings.list.items[i].fd, .events = POLLIN});
    describe_start(self);
    return (sampling->targets.count ? open_processes : open_system)(self, error) ? OPENED
                                                                                 : OPENING_FAILED;
}
