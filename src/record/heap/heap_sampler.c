/* Turns what the heap's library reports into samples. It needs neither perf events nor ptrace. */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "base/system/clock.h"
#include "formats/perf_data/heap.h"
#include "record/heap/arrivals.h"
#include "record/samplers/sampler.h"
#include "record/samplers/task_records.h"
#include "record/samplers/user_state.h"

enum {
    INTERVAL_MS = 4, /* the most that a process waits for a sync */
    CENSUS_MS = 50,
    MOST_BACKLOG = 16 << 20, /* beyond which the processes wait for the reader */
    /* The events. */
    ALLOCATIONS = 0,
    ENDS,
};

struct heap_process {
    pid_t pid;
    pid_t witness;      /* a thread that lives, once the first has ended; or 0 */
    int64_t last_alive; /* when it is known to have been */
    struct heap_ring *ring;
    uint64_t stack_start; /* which an exec moves; 0 until it has a sample */
    int64_t code_size;    /* when its mappings were last read */
    struct buffer mappings;
    struct pid_table threads; /* those that have been named */
};

struct heap_sampler {
    struct sampler sampler;
    struct sampling *sampling;
    int socket;
    struct pid_table processes;
    int64_t next_census;
    uint64_t told_resident;
    bool is_stopping;
};

/* Records */

static void add_end(struct heap_sampler *self, pid_t pid, enum heap_end kind, int64_t time,
                    uint64_t address)
{
    stream_add_sample(
        &self->sampling->stream,
        (struct made_sample){
            .event = ENDS, .thread = {pid, pid}, .time = time, .address = address, .period = kind});
}

/* A thread that has ended already goes by its process's name. */
static void name_thread(struct heap_sampler *self, struct heap_process *process, pid_t tid,
                        int64_t time)
{
    if (pid_table_find(&process->threads, tid))
        return;
    pid_table_add(&process->threads, tid);
    struct proc_stat stat = proc_stat(process->pid, tid);
    stat = *stat.name ? stat : proc_stat(process->pid, 0);
    if (*stat.name)
        describe_thread(&self->sampling->stream, (struct thread_id){process->pid, tid}, stat.name,
                        time);
}

static void add_allocation(struct heap_sampler *self, struct heap_process *process, const char *at,
                           struct heap_record head)
{
    struct heap_allocation sample;
    memcpy(&sample, at, sizeof sample);
    name_thread(self, process, head.tid, head.time);
    stream_add_sample(
        &self->sampling->stream,
        (struct made_sample){.event = ALLOCATIONS,
                             .thread = {process->pid, head.tid},
                             .time = head.time,
                             .address = head.address,
                             .period = sample.bytes,
                             .ip = sample.registers[HEAP_PC],
                             .registers = BYTES_OF(sample.registers),
                             .stack = {at + sizeof sample, head.size - sizeof sample}});
}

/* A thread that has ended tells nothing of its process's memory, even if it was the first. */
static bool find_witness(struct heap_process *process)
{
    struct pid_list threads = {0};
    proc_list(&threads, process->pid);
    process->witness = 0;
    for (size_t i = 0; i < threads.count && !process->witness; i++)
        process->witness = threads.items[i] == process->pid ? 0 : threads.items[i];
    ARRAY_FREE(threads);
    return process->witness != 0;
}

/* The size of its libraries' code tells of a dlopen(), and is far quicker to read than the maps. */
static void update_mappings(struct heap_sampler *self, struct heap_process *process, bool is_asked,
                            int64_t time)
{
    int64_t code_size = proc_status(process->pid, process->witness, "VmLib");
    if (code_size < 0 && find_witness(process))
        code_size = proc_status(process->pid, process->witness, "VmLib");
    if (code_size < 0 || (code_size == process->code_size && !is_asked))
        return;
    process->code_size = code_size;
    process->stack_start = process->stack_start
                               ? process->stack_start
                               : proc_stat(process->pid, process->witness).stack_start;
    name_thread(self, process, process->pid, time);
    describe_mappings(
        &self->sampling->stream,
        (struct thread_id){process->pid, process->witness ? process->witness : process->pid},
        &process->mappings, time);
}

/* The program can write to its ring, so no size is trusted. False if one makes no sense. */
static bool take_records(struct heap_sampler *self, struct heap_process *process, uint64_t head)
{
    struct heap_ring *ring = process->ring;
    for (uint64_t tail = ring->tail; tail != head; ring->tail = tail) {
        const char *at = ring->data + tail % HEAP_RING_SIZE;
        struct heap_record record;
        memcpy(&record, at, sizeof record);
        if (head - tail > HEAP_RING_SIZE || record.size > head - tail)
            return false;
        if (record.size == sizeof record)
            add_end(self, process->pid, HEAP_FREE, record.time, record.address);
        else if (record.size - sizeof(struct heap_allocation) <= HEAP_STACK_COPY)
            add_allocation(self, process, at, record);
        else
            return false;
        tail += record.size;
        process->last_alive = MAX(process->last_alive, record.time);
    }
    return true;
}

/* `may_map` is false once the process runs another program. */
static void drain(struct heap_sampler *self, struct heap_process *process, bool may_map)
{
    struct heap_ring *ring = process->ring;
    struct heap_record first = {.time = clock_ns(CLOCK_MONOTONIC)};
    uint32_t syncs = ring->syncs_wanted;
    uint64_t head = ring->head;
    if (head == ring->tail && syncs == ring->syncs_done)
        return;
    if (head != ring->tail)
        memcpy(&first, ring->data + ring->tail % HEAP_RING_SIZE, sizeof first);
    if (may_map)
        update_mappings(self, process, syncs != ring->syncs_done, first.time);
    if (!take_records(self, process, head))
        ring->has_given_up = ring->is_closed = true;
    ring->syncs_done = syncs;
}

/* Processes */

/* Where frees may be missing, the blocks end too, or they would pass for leaks. */
static void remove_process(struct heap_sampler *self, struct heap_process *process,
                           enum heap_end kind)
{
    struct sample_stream *stream = &self->sampling->stream;
    drain(self, process, false);
    /* Any later, and its blocks would add to those of the process that was started next. */
    int64_t end = process->last_alive + 1;
    bool has_lapsed = process->ring->has_given_up;
    self->sampling->facts.heap.lapses += has_lapsed;
    if (process->ring->head)
        add_end(self, process->pid, has_lapsed ? HEAP_FREE_ALL : kind, end, 0);
    for (size_t i = 0; i < pid_table_count(&process->threads); i++)
        describe_exit(
            stream, (struct thread_id){process->pid, *(pid_t *)pid_table_at(&process->threads, i)},
            clock_ns(CLOCK_MONOTONIC));
    process->ring->is_closed = true;
    munmap(process->ring, sizeof *process->ring);
    buffer_free(&process->mappings);
    buffer_free(&process->threads.items);
    pid_table_remove(&self->processes, process->pid);
}

/* A second ring from one process follows an exec. */
static void take_arrivals(struct heap_sampler *self)
{
    for (struct arrival new; arrivals_next(self->socket, self->sampling->options->preload, &new);) {
        struct heap_process *process = new.ring ? pid_table_find(&self->processes, new.pid) : NULL;
        if (process)
            remove_process(self, process, HEAP_FREE_ALL);
        if (!new.ring)
            continue;
        process = pid_table_add(&self->processes, new.pid);
        process->ring = new.ring;
        process->threads = PID_TABLE(pid_t);
    }
}

static void forget_ended_threads(struct heap_sampler *self, struct heap_process *process)
{
    for (size_t i = pid_table_count(&process->threads); i-- > 0;) {
        struct thread_id id = {process->pid, *(pid_t *)pid_table_at(&process->threads, i)};
        if (id.tid == id.pid || *proc_stat(id.pid, id.tid).name)
            continue;
        describe_exit(&self->sampling->stream, id, clock_ns(CLOCK_MONOTONIC));
        pid_table_remove(&process->threads, id.tid);
    }
}

/* In bytes, without the ring. */
static uint64_t resident_size(const struct heap_process *process, const char *key)
{
    uint64_t size = (uint64_t)MAX(proc_status(process->pid, process->witness, key), 0) * 1024;
    return size - MIN(size, MIN((uint64_t)process->ring->head, HEAP_RING_SIZE));
}

static void note_resident(struct heap_sampler *self, uint64_t size)
{
    struct recording *facts = &self->sampling->facts;
    facts->heap.resident = MAX(facts->heap.resident, size);
    if (size <= self->told_resident + self->told_resident / 32)
        return;
    self->told_resident = size;
    stream_add_facts(&self->sampling->stream, facts);
}

static void take_census(struct heap_sampler *self)
{
    uint64_t resident = 0;
    for (size_t i = pid_table_count(&self->processes); i-- > 0;) {
        struct heap_process *process = pid_table_at(&self->processes, i);
        struct proc_stat stat = proc_stat(process->pid, 0);
        if (stat.state == 'Z' && stat.threads <= 1) {
            remove_process(self, process, HEAP_EXIT);
        } else if (process->ring->has_given_up || (stat.stack_start && process->stack_start &&
                                                   stat.stack_start != process->stack_start)) {
            remove_process(self, process, HEAP_FREE_ALL);
        } else {
            if (pid_table_count(&process->threads) > 2 * stat.threads)
                forget_ended_threads(self, process);
            resident += resident_size(process, "VmRSS");
        }
    }
    note_resident(self, resident);
}

static void collect(struct sampler *sampler)
{
    struct heap_sampler *self = (struct heap_sampler *)sampler;
    if (self->is_stopping)
        return;
    int64_t now = clock_ns(CLOCK_MONOTONIC);
    take_arrivals(self);
    for (size_t i = pid_table_count(&self->processes); i-- > 0;) {
        struct heap_process *process = pid_table_at(&self->processes, i);
        if (kill(process->pid, 0) != 0 && errno == ESRCH) {
            remove_process(self, process, HEAP_EXIT);
            continue;
        }
        process->last_alive = MAX(process->last_alive, now);
        process->ring->beat++;
        if (process->ring->syncs_wanted != process->ring->syncs_done)
            note_resident(self, resident_size(process, "VmHWM"));
        if (stream_backlog(&self->sampling->stream) < MOST_BACKLOG)
            drain(self, process, true);
    }
    if (clock_ms() >= self->next_census) {
        take_census(self);
        self->next_census = clock_ms() + CENSUS_MS;
    }
}

static int64_t cpu_bound(const struct sampler *sampler)
{
    (void)sampler;
    return 0;
}

static void stop(struct sampler *sampler)
{
    struct heap_sampler *self = (struct heap_sampler *)sampler;
    take_arrivals(self);
    take_census(self);
    for (size_t i = 0; i < pid_table_count(&self->processes); i++) {
        struct heap_process *process = pid_table_at(&self->processes, i);
        drain(self, process, true);
        process->ring->is_closed = true;
    }
    add_end(self, self->sampling->command, HEAP_FREE, clock_ns(CLOCK_MONOTONIC), 0);
    shutdown(self->socket, SHUT_RD);
    self->is_stopping = true;
}

static void begin_stream(struct sampling *sampling)
{
    struct perf_event_attr ends = stream_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    ends.sample_type |= FIELD_ADDRESS | FIELD_PERIOD;
    struct perf_event_attr allocations = ends;
    allocations.sample_period = sampling->options->heap;
    user_state_ask(&allocations, HEAP_REGISTER_MASK, HEAP_STACK_COPY);
    stream_add_event(&sampling->stream, HEAP_ALLOCATION_EVENT, allocations);
    stream_add_event(&sampling->stream, HEAP_END_EVENT, ends);
    stream_begin(&sampling->stream);
}

enum opening heap_sampler_open(struct sampler **sampler, struct sampling *sampling,
                               struct error *error)
{
    const struct preload *preload = sampling->options->preload;
    struct heap_sampler *self = allocate(1, sizeof *self);
    self->sampler = (struct sampler){INTERVAL_MS, collect, cpu_bound, stop};
    self->sampling = sampling;
    self->processes = PID_TABLE(struct heap_process);
    self->socket = arrivals_listen(preload);
    *sampler = &self->sampler;
    if (self->socket < 0) {
        error_set(error, "cannot open a local socket for --heap: %s", strerror(errno));
        return OPENING_FAILED;
    }
    ARRAY_PUSH(sampling->waits, (struct pollfd){.fd = self->socket, .events = POLLIN});
    sampling->stream.alias = (struct path_alias){preload->inode, preload->path};
    sampling->facts.profiler = PROFILER_HEAP;
    sampling->facts.heap.period = sampling->options->heap;
    sampling->facts.stacks.python_obstacle =
        "--heap names only native functions; Python's tracemalloc names its own";
    begin_stream(sampling);
    return OPENED;
}
