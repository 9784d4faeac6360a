#include "load/parallel.h"

#include <sched.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/system/thread.h"
#include "model/batch.h"
#include "model/retention.h"

#define MIB ((size_t)1024 * 1024)
#define SLICE_SIZE (2 * MIB)

/* Room for a worker's tables, its waiting batches, its reader's memos and the slice in hand. */
#define WORKER_MEMORY (64 * MIB)

enum {
    LEAST_SLICES_EACH = 4,
    TABLES_IN_SLICES = 8,  /* a worker whose tables grow larger resets them */
    WAITING_IN_SLICES = 4, /* the most bytes of waiting batches, for each worker */
    QUEUE_LENGTH = 128,
};

/* The main thread's side of a worker. */
struct worker_handle {
    struct parallel_loader *parallel;
    pthread_t thread;
    struct remap remap;
};

/* Lies on its thread's stack, so that it shares no cache line with another's. */
struct worker {
    struct parallel_loader *parallel;
    struct builder builder;
    struct reader_context context;
    void *reader; /* or NULL, and then there is no builder */
    struct table_sizes sent;
    struct buffer scratch;
};

enum result_kind {
    RESULT_PENDING,
    RESULT_BATCH,
    RESULT_TROUBLE,
    RESULT_UNREAD, /* the slice is left to the main thread */
};

struct result {
    enum result_kind kind;
    struct slice slice;
    struct worker_handle *from;
    uint64_t lines;
    struct batch batch;
};

struct parallel_loader {
    /* Fixed while the threads run. */
    const struct format *format;
    struct read_options options;
    enum side side;
    unsigned worker_count;
    int event_fd; /* tells of each result */

    /* The main thread's alone. */
    struct reader_context *context;
    void *reader;
    struct buffer scratch;
    uint64_t position;
    unsigned started;

    /* Under the lock. */
    pthread_mutex_t lock;
    pthread_cond_t room;
    struct slice unclaimed;
    bool closed;     /* no more slices are claimed */
    bool has_unread; /* a slice in the queue is left to the main thread */
    size_t claimed;
    size_t taken;
    size_t waiting_bytes;
    struct result queue[QUEUE_LENGTH]; /* by the slice's number, in a ring */

    struct worker_handle workers[];
};

/* A worker */

static void open_reader(struct worker *worker)
{
    const struct parallel_loader *parallel = worker->parallel;
    builder_init(&worker->builder, parallel->options.keep);
    worker->builder.frozen = true; /* so that its samples stay just as they were read */
    worker->context = (struct reader_context){
        .builder = &worker->builder,
        .options = &parallel->options,
        .reads_a_slice = true,
        .input = builder_add_input(&worker->builder, "", parallel->side),
    };
    worker->reader = parallel->format->open(&worker->context);
    worker->sent = (struct table_sizes){0};
}

static void close_reader(struct worker *worker)
{
    if (!worker->reader)
        return;
    worker->parallel->format->close(worker->reader);
    builder_free(&worker->builder);
    worker->reader = NULL;
}

static struct result read_slice(struct worker *worker, struct slice slice)
{
    if (!worker->reader)
        open_reader(worker);
    worker->context.line = 0;
    const struct format *format = worker->parallel->format;
    bool ok = slice_feed(&slice, format, worker->reader, &worker->scratch) == SLICE_FED &&
              !format_is_undecided(format, worker->reader) && format_finish(format, worker->reader);
    struct result result = {.kind = ok ? RESULT_BATCH : RESULT_TROUBLE, .slice = slice};
    result.lines = worker->context.line;
    batch_pack(&result.batch, &worker->builder, &worker->sent);
    if (profile_table_size(&worker->builder.profile) >
        TABLES_IN_SLICES * parallel_slice_size(&worker->parallel->options))
        close_reader(worker);
    return result;
}

static bool has_room(const struct parallel_loader *parallel)
{
    return parallel->claimed - parallel->taken < QUEUE_LENGTH &&
           parallel->waiting_bytes <
               parallel_slice_size(&parallel->options) * WAITING_IN_SLICES * parallel->worker_count;
}

/* Call with the lock held. The last slice's worth of the file is left over. */
static bool claim(struct worker *worker, struct slice *slice)
{
    struct parallel_loader *parallel = worker->parallel;
    while (!parallel->closed && !has_room(parallel))
        pthread_cond_wait(&parallel->room, &parallel->lock);
    size_t size = parallel_slice_size(&parallel->options);
    *slice = (struct slice){parallel->unclaimed.fd, parallel->unclaimed.start,
                            parallel->unclaimed.start + size};
    parallel->closed = parallel->closed || slice->end + size > parallel->unclaimed.end ||
                       !slice_extend(slice, parallel->format, size, &worker->scratch) ||
                       slice->end + size > parallel->unclaimed.end;
    if (!parallel->closed)
        parallel->unclaimed.start = slice->end;
    return !parallel->closed;
}

/* Call with the lock held. */
static void post(struct parallel_loader *parallel, size_t number, struct result result)
{
    parallel->queue[number % QUEUE_LENGTH] = result;
    parallel->waiting_bytes += batch_size(&result.batch);
    parallel->closed = parallel->closed || result.kind == RESULT_TROUBLE;
    if (number == parallel->taken)
        eventfd_write(parallel->event_fd, 1);
}

/*
 * One slice in the queue is always left to the main thread, which needs no batch for it. So that
 * thread reads many slices if it has time, and few if adding batches keeps it busy. It also gets
 * the first, which may start in the middle of a sample.
 */
static void *work(void *argument)
{
    struct worker_handle *handle = argument;
    struct parallel_loader *parallel = handle->parallel;
    struct worker *worker = &(struct worker){.parallel = parallel};
    pthread_mutex_lock(&parallel->lock);
    for (struct slice slice; claim(worker, &slice);) {
        size_t number = parallel->claimed++;
        if (!parallel->has_unread) {
            parallel->has_unread = true;
            post(parallel, number, (struct result){.kind = RESULT_UNREAD, .slice = slice});
            continue;
        }
        pthread_mutex_unlock(&parallel->lock);
        struct result result = read_slice(worker, slice);
        result.from = handle;
        pthread_mutex_lock(&parallel->lock);
        post(parallel, number, result);
    }
    pthread_mutex_unlock(&parallel->lock);
    eventfd_write(parallel->event_fd, 1);
    close_reader(worker);
    buffer_free(&worker->scratch);
    return NULL;
}

/* The main thread */

size_t parallel_slice_size(const struct read_options *options)
{
    return options->slice_size ? options->slice_size : SLICE_SIZE;
}

static unsigned count_cores(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
    return (unsigned)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

unsigned parallel_jobs(const struct read_options *options, uint64_t bytes)
{
    uint64_t size = options->jobs ? (uint64_t)options->jobs : count_cores();
    size = MIN(size, bytes / parallel_slice_size(options) / LEAST_SLICES_EACH);
    if (size < 2)
        return 1;
    uint64_t affordable = budget_left(&options->budget) / 2 / WORKER_MEMORY;
    return (unsigned)CLAMP(affordable, 1, size);
}

static void start_threads(struct parallel_loader *parallel)
{
    for (; parallel->started < parallel->worker_count; parallel->started++) {
        struct worker_handle *handle = &parallel->workers[parallel->started];
        handle->parallel = parallel;
        if (!thread_start(&handle->thread, work, handle))
            break;
    }
}

struct parallel_loader *parallel_start(struct reader_context *context, const struct format *format,
                                       void *reader, struct slice rest, unsigned jobs)
{
    struct parallel_loader *parallel =
        allocate(1, sizeof *parallel + (jobs - 1) * sizeof(struct worker_handle));
    parallel->format = format;
    parallel->options = *context->options;
    parallel->options.format = format;
    parallel->side = reader_input(context)->side;
    parallel->worker_count = jobs - 1;
    parallel->event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    parallel->context = context;
    parallel->reader = reader;
    parallel->position = rest.start;
    parallel->unclaimed = rest;
    pthread_mutex_init(&parallel->lock, NULL);
    pthread_cond_init(&parallel->room, NULL);
    if (parallel->event_fd >= 0)
        start_threads(parallel);
    if (parallel->started)
        return parallel;
    parallel_free(parallel);
    return NULL;
}

static enum parallel_state take_result(struct parallel_loader *parallel, struct result *result)
{
    eventfd_t count = 0;
    eventfd_read(parallel->event_fd, &count);
    pthread_mutex_lock(&parallel->lock);
    struct result *next = &parallel->queue[parallel->taken % QUEUE_LENGTH];
    enum parallel_state state =
        parallel->closed && parallel->taken == parallel->claimed ? PARALLEL_ENDED : PARALLEL_WAIT;
    if (next->kind != RESULT_PENDING) {
        state = PARALLEL_MORE;
        *result = *next;
        *next = (struct result){0};
        parallel->taken++;
        if (result->kind == RESULT_UNREAD)
            parallel->has_unread = false;
        parallel->waiting_bytes -= batch_size(&result->batch);
        pthread_cond_broadcast(&parallel->room);
    }
    pthread_mutex_unlock(&parallel->lock);
    return state;
}

static enum parallel_state read_unread(struct parallel_loader *parallel, struct slice slice)
{
    const struct format *format = parallel->format;
    enum slice_result result = slice_feed(&slice, format, parallel->reader, &parallel->scratch);
    parallel->position = slice.start;
    if (result == SLICE_REFUSED)
        return PARALLEL_FAILED;
    if (result == SLICE_UNREADABLE || format_is_undecided(format, parallel->reader))
        return PARALLEL_ENDED;
    return format_finish(format, parallel->reader) ? PARALLEL_MORE : PARALLEL_FAILED;
}

static enum parallel_state add_batch(struct parallel_loader *parallel, struct result *result)
{
    struct reader_context *context = parallel->context;
    if (!batch_fits(&result->batch, &context->builder->profile))
        return PARALLEL_ENDED;
    batch_unpack(&result->batch, &result->from->remap, context->builder, context->input,
                 context->line);
    context->line += result->lines;
    parallel->position = result->slice.end;
    return PARALLEL_MORE;
}

enum parallel_state parallel_step(struct parallel_loader *parallel)
{
    struct result result;
    enum parallel_state state = take_result(parallel, &result);
    if (state != PARALLEL_MORE)
        return state;
    /* Near the memory limit, one reader gets further. */
    if (result.kind == RESULT_TROUBLE ||
        budget_left(&parallel->options.budget) < (parallel->worker_count + 1) * WORKER_MEMORY)
        state = PARALLEL_ENDED;
    else if (result.kind == RESULT_UNREAD)
        state = read_unread(parallel, result.slice);
    else
        state = add_batch(parallel, &result);
    batch_free(&result.batch);
    return state;
}

int parallel_fd(const struct parallel_loader *parallel)
{
    return parallel->event_fd;
}

uint64_t parallel_position(const struct parallel_loader *parallel)
{
    return parallel->position;
}

void parallel_free(struct parallel_loader *parallel)
{
    pthread_mutex_lock(&parallel->lock);
    parallel->closed = true;
    pthread_cond_broadcast(&parallel->room);
    pthread_mutex_unlock(&parallel->lock);
    for (unsigned i = 0; i < parallel->started; i++) {
        pthread_join(parallel->workers[i].thread, NULL);
        remap_free(&parallel->workers[i].remap);
    }
    for (size_t i = 0; i < QUEUE_LENGTH; i++)
        batch_free(&parallel->queue[i].batch);
    buffer_free(&parallel->scratch);
    pthread_cond_destroy(&parallel->room);
    pthread_mutex_destroy(&parallel->lock);
    if (parallel->event_fd >= 0)
        close(parallel->event_fd);
    free(parallel);
}
