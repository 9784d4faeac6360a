#include "cli/run/snapshot.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/system/interrupt.h"
#include "cli/report.h"
#include "cli/run/run_export.h"
#include "cli/run/snapshot_folder.h"
#include "model/retention.h"
#include "output/writer.h"
#include "query/analyse.h"
#include "symbols/file_copies.h"

/* The window, and as much more as the trigger needs. */
static void cut_to_window(const struct snapshot *snapshot, struct input *input)
{
    /* With nothing in the window, the last samples are better than none. */
    if (snapshot->now != NO_TIME && snapshot->now - input->last_time < snapshot->window)
        input->last_time = MAX(input->last_time, snapshot->now);
    struct trigger trigger = snapshot->trigger;
    int64_t lead = TRIGGER_MARGIN;
    if (trigger.kind == TRIGGER_WAIT)
        lead += flight_wait_limit(&snapshot->request->flight);
    int64_t needed = input->last_time - trigger.time + MIN(lead, snapshot->window);
    retention_trim(&snapshot->loader->builder,
                   trigger.kind == TRIGGER_END ? snapshot->window : MAX(snapshot->window, needed));
}

static bool export_to(const char *path, const struct snapshot *snapshot, struct error *error)
{
    /* Filters that select the trigger would hide the thread that it waited for. */
    const struct request *request = snapshot->request;
    struct query query = request->flight.on_wait > 0 ? (struct query){0} : request->query;
    struct analysis analysis;
    if (!analysis_run(&analysis, loader_profile(snapshot->loader), &query, NULL, error))
        return false;
    struct content content = {
        .analysis = &analysis,
        .query = &query,
        .inlines_on_demand = snapshot->inlines_on_demand && export_hides_inlines(&analysis),
        .is_new_recording = true,
    };
    bool ok = output_write(OUTPUT_PPROF, path, &content, NULL, error);
    analysis_free(&analysis);
    return ok;
}

bool snapshot_write(const struct snapshot *snapshot, struct error *error)
{
    struct loader *loader = snapshot->loader;
    const struct flight_options *options = &snapshot->request->flight;
    if (snapshot->now != NO_TIME && !loader_end_at(loader, snapshot->now, error))
        return false;
    if (!loader_has_samples(loader))
        return FAIL(error, "there are no samples yet");
    struct input *input = &loader->builder.profile.inputs.items[loader->recorded_input];
    input->recording.trigger = snapshot->trigger;
    int64_t first_time = input->first_time;
    cut_to_window(snapshot, input);
    /* The kernel's count is of the whole recording. */
    if (input->first_time != first_time || loader->samples_kept)
        input->recording.cpu_ns = 0;

    struct buffer path = {0};
    snapshot_folder_append_next(&path, options->folder, snapshot->trigger.kind,
                                MAX(input_wall_time(input, snapshot->trigger.time), 0));
    bool ok = export_to(buffer_string(&path), snapshot, error);
    struct error problem;
    if (ok && !snapshot_folder_prune(options->folder, (size_t)options->keep, &problem))
        report("warning: %s", problem.text);
    if (ok)
        report("wrote %s", buffer_string(&path));
    buffer_free(&path);
    return ok;
}

static _Noreturn void run_child(const struct snapshot *snapshot)
{
    struct error error;
    interrupt_clear();
    bool ok = snapshot_write(snapshot, &error);
    if (!ok)
        report("no snapshot: %s; recording goes on", error.text);
    fflush(stderr);
    _exit(ok ? STATUS_OK : STATUS_FAILED);
}

pid_t snapshot_start(const struct snapshot *snapshot)
{
    /* A service is stopped by a signal to all its processes, and the child must still finish. */
    sigset_t stops;
    sigset_t old;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &stops, &old);
    fflush(stderr);

    /* No other thread may hold a lock that the child needs. */
    struct file_copies *copies = snapshot->loader->live->copies;
    if (copies)
        pthread_mutex_lock(&copies->lock);
    pid_t child = fork();
    if (copies)
        pthread_mutex_unlock(&copies->lock);
    if (child == 0)
        run_child(snapshot);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return child;
}
