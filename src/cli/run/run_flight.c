/* The flight recorder: `record --snapshots`, which keeps a window and writes it on a trigger. */
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system/clock.h"
#include "base/system/interrupt.h"
#include "base/system/wall_clock.h"
#include "cli/commands.h"
#include "cli/job.h"
#include "cli/report.h"
#include "cli/run/run_export.h"
#include "cli/run/snapshot.h"
#include "cli/run/snapshot_folder.h"
#include "query/time/wait_watch.h"

enum {
    CHECK_MS = 100,
    DEFAULT_WINDOW_S = 30,
    DEFAULT_KEEP = 20,
    /* Kept beyond the window, as a trigger is noticed some time after it happened. */
    SPARE_WINDOW_S = 2,
};

/* A sampler that has nothing to hand over has none of its records from longer ago than this. */
#define SAMPLER_DELAY (SECOND_NS / 2)

struct flight {
    struct job job;
    struct snapshot snapshot; /* what all have in common */
    struct wait_watch watch;
    struct trigger_list pending;
    int64_t now;      /* the records up to here have been read */
    int64_t last_end; /* of the last snapshot for a wait */
    int64_t hold_off; /* from there to the end of the next */
    pid_t writer;     /* or 0 */
};

/* Triggers */

/* Or NULL. The first wait is the cause of a snapshot, as those after it are often its effects. */
static const struct pending_trigger *first_pending(const struct flight *flight,
                                                   enum trigger_kind kind)
{
    for (size_t i = 0; i < flight->pending.count; i++) {
        if (flight->pending.items[i].trigger.kind == kind)
            return &flight->pending.items[i];
    }
    return NULL;
}

static bool find_triggers(struct flight *flight, struct error *error)
{
    int64_t now = clock_ns(CLOCK_MONOTONIC);
    if (interrupt_take_request() && !first_pending(flight, TRIGGER_SIGNAL))
        ARRAY_PUSH(flight->pending,
                   (struct pending_trigger){{.kind = TRIGGER_SIGNAL, .time = now}, now});
    return flight->watch.limit == 0 ||
           wait_watch_check(&flight->watch, loader_waits(&flight->job.loader), flight->now,
                            &flight->pending, error);
}

static bool is_due(const struct flight *flight, const struct pending_trigger *pending)
{
    return pending && flight->now >= pending->end + TRIGGER_MARGIN &&
           (pending->trigger.kind != TRIGGER_WAIT ||
            flight->now >= flight->last_end + flight->hold_off);
}

/* While waits keep coming, the time between snapshots doubles, up to the window. */
static void hold_off(struct flight *flight, struct trigger wait)
{
    int64_t window = flight->snapshot.window;
    bool was_calm = wait.time - flight->last_end > window;
    flight->hold_off = MIN(was_calm ? TRIGGER_MARGIN : flight->hold_off * 2, window);
    flight->hold_off = MAX(flight->hold_off, TRIGGER_MARGIN);
    flight->last_end = flight->now;
}

/* A snapshot for a wait serves all waits so far. */
static void drop_served(struct flight *flight, struct trigger cause)
{
    size_t kept = 0;
    for (size_t i = 0; i < flight->pending.count; i++) {
        if (flight->pending.items[i].trigger.kind != cause.kind)
            flight->pending.items[kept++] = flight->pending.items[i];
    }
    flight->pending.count = kept;
}

/* Snapshots */

static void reap_writer(struct flight *flight, bool waits)
{
    int status = 0;
    pid_t ended = 0;
    while (flight->writer && (ended = waitpid(flight->writer, &status, waits ? 0 : WNOHANG)) < 0 &&
           errno == EINTR)
        continue;
    if (ended > 0 && WIFSIGNALED(status))
        report("no snapshot: its writer was killed (%s)", strsignal(WTERMSIG(status)));
    flight->writer = ended ? 0 : flight->writer;
}

static void start_due_snapshot(struct flight *flight)
{
    const struct pending_trigger *due = first_pending(flight, TRIGGER_WAIT);
    if (!is_due(flight, due))
        due = first_pending(flight, TRIGGER_SIGNAL);
    reap_writer(flight, false);
    if (!is_due(flight, due) || flight->writer)
        return;
    struct snapshot snapshot = flight->snapshot;
    snapshot.trigger = due->trigger;
    snapshot.now = flight->now;
    flight->writer = snapshot_start(&snapshot);
    if (flight->writer < 0)
        report("no snapshot: cannot start its writer: %s; recording goes on", strerror(errno));
    flight->writer = MAX(flight->writer, 0);
    drop_served(flight, snapshot.trigger);
    if (snapshot.trigger.kind == TRIGGER_WAIT)
        hold_off(flight, snapshot.trigger);
}

static bool write_last_snapshot(struct flight *flight, struct error *error)
{
    struct snapshot snapshot = flight->snapshot;
    struct trigger end = {.kind = TRIGGER_END, .time = clock_ns(CLOCK_MONOTONIC)};
    const struct pending_trigger *cause = first_pending(flight, TRIGGER_WAIT);
    cause = cause ? cause : first_pending(flight, TRIGGER_SIGNAL);
    snapshot.trigger = cause ? cause->trigger : end;
    interrupt_catch_only_keyboard();
    interrupt_clear();
    return snapshot_write(&snapshot, error);
}

/* Recording */

/* For a snapshot that is to come. One that is overdue, as behind a disk that hangs, loses them. */
static bool keeps_samples(const struct flight *flight)
{
    int64_t patience = flight->snapshot.window + 3 * TRIGGER_MARGIN;
    return flight->pending.count && flight->now - flight->pending.items[0].end < patience;
}

/* `is_drained` says that the sampler has nothing to hand over. */
static bool check(struct flight *flight, bool is_drained, struct error *error)
{
    struct loader *loader = &flight->job.loader;
    const struct input *input = &loader_profile(loader)->inputs.items[loader->recorded_input];
    flight->now = MAX(flight->now, input->last_time);
    if (is_drained) {
        flight->now = MAX(flight->now, clock_ns(CLOCK_MONOTONIC) - SAMPLER_DELAY);
        if (!loader_catch_up(loader, flight->now, error))
            return false;
    }
    if (!find_triggers(flight, error))
        return false;
    start_due_snapshot(flight);
    if (!keeps_samples(flight)) {
        loader_trim(loader, false);
        loader_compact(loader);
        flight->watch.samples_seen = loader_profile(loader)->samples.count;
    }
    return true;
}

/* Returns whether the recording ended well. */
static bool record(struct flight *flight, struct error *error)
{
    struct loader *loader = &flight->job.loader;
    int64_t next_check = 0;
    for (enum load_state state = LOAD_MORE; state != LOAD_DONE;) {
        if (job_is_interrupted(&flight->job))
            return FAIL(error, "interrupted");
        if (state == LOAD_WAIT)
            poll(&(struct pollfd){.fd = loader_fd(loader), .events = POLLIN}, 1, CHECK_MS);
        state = loader_step(loader, error);
        if (state == LOAD_FAILED)
            return false;
        /* A check is best made when the sampler is drained, but a busy one may never be. */
        int64_t delay = state == LOAD_WAIT ? 0 : CHECK_MS;
        if (!loader_is_recording(loader) || clock_ms() < next_check + delay)
            continue;
        if (!check(flight, state == LOAD_WAIT, error))
            return false;
        next_check = clock_ms() + CHECK_MS;
    }
    return find_triggers(flight, error);
}

static bool run(struct flight *flight, struct error *error)
{
    bool ok = record(flight, error);
    reap_writer(flight, true);
    if (ok)
        return write_last_snapshot(flight, error);
    /* What was recorded before a failure may explain it. A second Ctrl-C gives that up. */
    struct error second;
    if (!interrupt_pending() && loader_has_samples(&flight->job.loader) &&
        !write_last_snapshot(flight, &second))
        report("no snapshot: %s", second.text);
    return false;
}

int run_flight(const struct request *request, struct error *error)
{
    if (!reads_perf_natively(&request->read)) {
        error_set(error, "--snapshots needs a build with elfutils, and cannot go with --via-perf");
        return STATUS_USAGE;
    }
    if (!compression_is_built_in(COMPRESSION_GZIP, error) ||
        !snapshot_folder_prepare(request->flight.folder, error))
        return STATUS_FAILED;

    double window = request->read.window > 0 ? fmin(request->read.window, 1e9) : DEFAULT_WINDOW_S;
    struct request adjusted = *request;
    adjusted.read = export_read_options(request, OUTPUT_PPROF);
    adjusted.read.window = window + SPARE_WINDOW_S;
    adjusted.record.off_cpu |= request->flight.on_wait > 0;
    adjusted.flight.keep = request->flight.keep ? request->flight.keep : DEFAULT_KEEP;
    struct flight flight = {
        .snapshot = {.request = &adjusted,
                     .loader = &flight.job.loader,
                     .window = llround(window * 1e9),
                     .now = NO_TIME,
                     .inlines_on_demand = adjusted.read.inlining != request->read.inlining},
        .watch = {.profile = loader_profile(&flight.job.loader),
                  .query = &request->query,
                  .limit = flight_wait_limit(&request->flight)},
    };
    interrupt_catch_requests();
    bool ok = job_init(&flight.job, &adjusted, error);
    if (ok)
        report("recording; snapshots of %g s go to %s, and 'kill -USR2 %d' asks for one", window,
               request->flight.folder, (int)getpid());
    ok = ok && run(&flight, error);
    wait_watch_free(&flight.watch);
    ARRAY_FREE(flight.pending);
    return job_finish(&flight.job, ok ? STATUS_OK : STATUS_FAILED, error);
}
