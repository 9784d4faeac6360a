#include "load/crew.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "model/parcel.h"

#define MIB ((size_t)1024 * 1024)
#define SLICE_SIZE (2 * MIB)
#define STACK_SIZE (MIB / 2)

/* Room for a worker's tables, its waiting parcels, its reader's memos and the slice in hand. */
#define WORKER_MEMORY (64 * MIB)

enum {
    LEAST_SLICES_EACH = 4,
    TABLES_IN_SLICES = 8,  /* a worker whose tables grow larger starts afresh */
    WAITING_IN_SLICES = 4, /* the most bytes of waiting parcels, for each worker */
    QUEUE_LENGTH = 128,
};

/* The main thread's side of a worker. */
struct member {
    struct crew *crew;
    pthread_t thread;
    struct parcel_receiver receiver;
};

/* Lies on its thread's stack, so that it shares no cache line with another's. */
struct worker {
    struct crew *crew;
    struct profile profile;
    struct intake intake;
    void *reader; /* or NULL, and then there is no profile */
    struct parcel_sender sender;
    struct buffer scratch;
};

struct result {
    struct member *from; /* NULL until it is there */
    bool ok;
    uint64_t end;
    uint64_t lines;
    struct parcel parcel;
};

struct crew {
    /* Fixed while the threads run. */
    const struct format *format;
    struct read_options options;
    enum side side;
    unsigned size;
    int event_fd; /* tells of each result */

    /* The main thread's alone. */
    struct intake *intake;
    uint64_t position;
    unsigned started;

    /* Under the lock. */
    pthread_mutex_t lock;
    pthread_cond_t room;
    struct slice unclaimed;
    bool closed; /* no more slices are claimed */
    size_t claimed;
    size_t taken;
    size_t waiting_bytes;
    struct result queue[QUEUE_LENGTH]; /* by the slice's number, in a ring */

    struct member members[];
};

/* A worker */

static void open_reader(struct worker *worker)
{
    const struct crew *crew = worker->crew;
    profile_init(&worker->profile);
    worker->profile.frozen = true; /* so that its samples stay just as they were read */
    worker->intake = (struct intake){
        .profile = &worker->profile,
        .options = &crew->options,
        .input = profile_add_input(&worker->profile, "", crew->side),
    };
    worker->reader = crew->format->open(&worker->intake);
    worker->sender = (struct parcel_sender){0};
}

static void close_reader(struct worker *worker)
{
    if (!worker->reader)
        return;
    worker->crew->format->close(worker->reader);
    profile_free(&worker->profile);
    worker->reader = NULL;
}

static struct result read_slice(struct worker *worker, struct slice slice)
{
    if (!worker->reader)
        open_reader(worker);
    worker->intake.line = 0;
    struct result result = {.end = slice.end};
    result.ok = slice_feed(slice, worker->crew->format, worker->reader, &worker->intake.error,
                           &worker->scratch);
    result.lines = worker->intake.line;
    parcel_pack(&result.parcel, &worker->sender, &worker->profile);
    if (window_table_size(&worker->profile) >
        TABLES_IN_SLICES * crew_slice_size(&worker->crew->options))
        close_reader(worker);
    return result;
}

static bool has_room(const struct crew *crew)
{
    return crew->claimed - crew->taken < QUEUE_LENGTH &&
           crew->waiting_bytes < crew_slice_size(&crew->options) * WAITING_IN_SLICES * crew->size;
}

/* Call with the lock held. The last slice's worth of the file is left over. */
static bool claim(struct worker *worker, struct slice *slice)
{
    struct crew *crew = worker->crew;
    while (!crew->closed && !has_room(crew))
        pthread_cond_wait(&crew->room, &crew->lock);
    size_t size = crew_slice_size(&crew->options);
    *slice =
        (struct slice){crew->unclaimed.fd, crew->unclaimed.start, crew->unclaimed.start + size};
    crew->closed = crew->closed || slice->end + size > crew->unclaimed.end ||
                   !slice_extend(slice, crew->format, size, &worker->scratch) ||
                   slice->end + size > crew->unclaimed.end;
    if (!crew->closed)
        crew->unclaimed.start = slice->end;
    return !crew->closed;
}

static void *work(void *argument)
{
    struct member *member = argument;
    struct crew *crew = member->crew;
    struct worker *worker = &(struct worker){.crew = crew};
    pthread_mutex_lock(&crew->lock);
    for (struct slice slice; claim(worker, &slice);) {
        size_t number = crew->claimed++;
        pthread_mutex_unlock(&crew->lock);
        struct result result = read_slice(worker, slice);
        result.from = member;
        pthread_mutex_lock(&crew->lock);
        crew->queue[number % QUEUE_LENGTH] = result;
        crew->waiting_bytes += parcel_size(&result.parcel);
        crew->closed = crew->closed || !result.ok;
        if (number == crew->taken)
            eventfd_write(crew->event_fd, 1);
    }
    pthread_mutex_unlock(&crew->lock);
    eventfd_write(crew->event_fd, 1);
    close_reader(worker);
    buffer_free(&worker->scratch);
    return NULL;
}

/* The main thread */

size_t crew_slice_size(const struct read_options *options)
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

unsigned crew_size(const struct read_options *options, uint64_t bytes)
{
    uint64_t size = options->jobs ? (uint64_t)options->jobs : count_cores();
    size = MIN(size, bytes / crew_slice_size(options) / LEAST_SLICES_EACH);
    if (size < 2)
        return 1;
    uint64_t affordable = budget_left(&options->budget) / 2 / WORKER_MEMORY;
    return (unsigned)CLAMP(affordable, 1, size);
}

/* Signals stay with the main thread, whose waits they must break. */
static void start_threads(struct crew *crew)
{
    sigset_t all;
    sigset_t old;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (; crew->started < crew->size; crew->started++) {
        struct member *member = &crew->members[crew->started];
        member->crew = crew;
        if (pthread_create(&member->thread, &attributes, work, member) != 0)
            break;
    }
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}

struct crew *crew_start(struct intake *intake, const struct format *format, struct slice rest,
                        unsigned size)
{
    struct crew *crew = allocate(1, sizeof *crew + size * sizeof(struct member));
    crew->format = format;
    crew->options = *intake->options;
    crew->options.format = format;
    crew->side = intake_input(intake)->side;
    crew->size = size;
    crew->event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    crew->intake = intake;
    crew->position = rest.start;
    crew->unclaimed = rest;
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->room, NULL);
    if (crew->event_fd >= 0)
        start_threads(crew);
    if (crew->started)
        return crew;
    crew_free(crew);
    return NULL;
}

static enum crew_state take_result(struct crew *crew, struct result *result)
{
    eventfd_t count = 0;
    eventfd_read(crew->event_fd, &count);
    pthread_mutex_lock(&crew->lock);
    struct result *next = &crew->queue[crew->taken % QUEUE_LENGTH];
    enum crew_state state = crew->closed && crew->taken == crew->claimed ? CREW_ENDED : CREW_WAIT;
    if (next->from) {
        state = CREW_MORE;
        *result = *next;
        *next = (struct result){0};
        crew->taken++;
        crew->waiting_bytes -= parcel_size(&result->parcel);
        pthread_cond_broadcast(&crew->room);
    }
    pthread_mutex_unlock(&crew->lock);
    return state;
}

enum crew_state crew_step(struct crew *crew)
{
    struct intake *intake = crew->intake;
    struct result result;
    enum crew_state state = take_result(crew, &result);
    if (state != CREW_MORE)
        return state;
    /* Near the memory limit, one reader gets further. */
    bool added = result.ok && budget_left(&crew->options.budget) >= crew->size * WORKER_MEMORY &&
                 parcel_unpack(&result.parcel, &result.from->receiver, intake->profile,
                               intake->input, intake->line);
    parcel_free(&result.parcel);
    if (!added)
        return CREW_ENDED;
    intake->line += result.lines;
    crew->position = result.end;
    return CREW_MORE;
}

int crew_fd(const struct crew *crew)
{
    return crew->event_fd;
}

uint64_t crew_position(const struct crew *crew)
{
    return crew->position;
}

void crew_free(struct crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->closed = true;
    pthread_cond_broadcast(&crew->room);
    pthread_mutex_unlock(&crew->lock);
    for (unsigned i = 0; i < crew->started; i++) {
        pthread_join(crew->members[i].thread, NULL);
        parcel_receiver_free(&crew->members[i].receiver);
    }
    for (size_t i = 0; i < QUEUE_LENGTH; i++)
        parcel_free(&crew->queue[i].parcel);
    pthread_cond_destroy(&crew->room);
    pthread_mutex_destroy(&crew->lock);
    if (crew->event_fd >= 0)
        close(crew->event_fd);
    free(crew);
}
