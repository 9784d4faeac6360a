#include "cli/job.h"

#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/clock.h"
#include "base/system/file.h"
#include "base/system/interrupt.h"
#include "cli/commands.h"
#include "cli/report.h"
#include "load/run_folder.h"
#include "output/guard.h"
#include "query/events.h"
#include "record/recorder.h"

#define DEFAULT_FILE "perf.data"

enum {
    QUIET_MS = 1000,
    PROGRESS_MS = 250,
};

static bool stdin_has_data(void)
{
    struct stat status;
    return fstat(STDIN_FILENO, &status) == 0 &&
           (S_ISFIFO(status.st_mode) || S_ISREG(status.st_mode) || S_ISSOCK(status.st_mode));
}

static bool names_pairs(const struct request *request)
{
    bool any = false;
    for (size_t i = 0; i < request->files.count; i++)
        any = any || run_folder_has_pairs(request->files.items[i].path);
    return any;
}

/* In a view, any query may follow. A report needs only what its own query does. */
static struct detail_kept detail_needed(const struct request *request)
{
    const struct query *query = &request->query;
    if (request->command == COMMAND_EXPORT || request->flight.folder)
        return (struct detail_kept){.times = true, .cpus = true, .lines = true, .order = true};
    bool views = command_browses(request->command) || request->command == COMMAND_PRINT;
    return (struct detail_kept){
        .times = views || request->waits || query->time.kind != TIME_ALL ||
                 query->base_time.kind != TIME_ALL || request->read.window > 0,
        .cpus = views || query->cpus,
        .lines = command_browses(request->command) || request->show.view == VIEW_SOURCE ||
                 request->lines || names_pairs(request) || query_count_steps(query, STEP_OWN_CODE),
        .order = request->svg.flame_chart,
    };
}

bool job_init(struct job *job, const struct request *request, struct error *error)
{
    *job = (struct job){.request = request};
    struct read_options options = request->read;
    options.keep = detail_needed(request);
    loader_init(&job->loader, options);

    const char *kallsyms = options.symbols.kallsyms;
    if (kallsyms && !guard_input(request->output, kallsyms, error))
        return false;

    if (names_pairs(request) && (request->files.count > 1 || request->command == COMMAND_RECORD ||
                                 request->files.items[0].side == SIDE_BASE))
        return FAIL(
            error,
            "a folder of pairs from 'bench --save' is a comparison in itself; open it alone");
    bool has_main = request->command == COMMAND_BENCH;
    for (size_t i = 0; i < request->files.count; i++) {
        struct load_item file = request->files.items[i];
        if (!run_folder_load(&job->loader, file.path, file.side))
            loader_add(&job->loader, file.path, file.side);
        has_main = has_main || file.side == SIDE_MAIN;
    }
    if (request->command == COMMAND_RECORD)
        return recording_start(&job->recorder, request, &job->loader, error);
    if (has_main)
        return true;
    if (!stdin_has_data() && access(DEFAULT_FILE, F_OK) != 0)
        return FAIL(error,
                    "no file is named and there is no ./" DEFAULT_FILE
                    "; record one with 'ncflame record -- PROGRAM', or see 'ncflame --help'");
    loader_add(&job->loader, stdin_has_data() ? "-" : DEFAULT_FILE, SIDE_MAIN);
    return true;
}

bool job_may_replace_output(const struct job *job, struct error *error)
{
    const struct request *request = job->request;
    if (request->command != COMMAND_RECORD || !file_would_be_replaced(request->output))
        return true;
    const struct input *input =
        &loader_profile(&job->loader)->inputs.items[job->loader.recorded_input];
    return recorder_has_truly_started(&job->recorder, input_duration(input)) ||
           FAIL(error, FALSE_START_FORMAT, request->output);
}

static void take_warnings(struct job *job, const struct warnings *warnings)
{
    for (size_t i = 0; i < warnings->list.count; i++)
        warnings_add(&job->warnings, NO_ID, WARNING_OTHER, "%s", warnings->list.items[i].text);
}

void job_take_warnings(struct job *job, const struct analysis *analysis)
{
    take_warnings(job, &analysis->warnings);
}

static bool end_recording(struct job *job, struct error *error)
{
    const char *advice = recorder_kernel_advice(&job->recorder);
    if (advice)
        loader_warn_of_recording(&job->loader, WARNING_OTHER, advice);
    return recording_end(&job->recorder, &job->loader, error);
}

int job_finish(struct job *job, enum status status, struct error *error)
{
    if (job->request->command == COMMAND_RECORD && !end_recording(job, error) &&
        status == STATUS_OK)
        status = STATUS_FAILED;
    take_warnings(job, &loader_profile(&job->loader)->warnings);
    for (size_t i = 0; i < job->warnings.list.count; i++)
        report("warning: %s", job->warnings.list.items[i].text);
    warnings_free(&job->warnings);
    loader_free(&job->loader);
    if (status == STATUS_OK)
        *error = (struct error){""};
    const struct recording *facts = &job->recorder.facts;
    return recording_has_failed(facts) ? (int)facts->ending.status : (int)status;
}

static void show_progress(const struct loader *loader)
{
    struct load_progress progress = loader_progress(loader);
    struct buffer text = {0};
    buffer_printf(&text, "ncflame: read %.0f MiB of %s", (double)progress.bytes / (1024 * 1024),
                  progress.name);
    if (progress.share >= 0)
        buffer_printf(&text, " (%.0f%%)", progress.share * 100);
    report_progress(buffer_string(&text));
    buffer_free(&text);
}

bool job_is_interrupted(struct job *job)
{
    struct loader *loader = &job->loader;
    int number = interrupt_pending();
    if (!number || !recorder_of(loader))
        return number != 0;
    if (!recorder_stop(recorder_of(loader)) && number == SIGINT)
        return true;
    if (number != SIGINT)
        interrupt_catch_only_keyboard();
    interrupt_clear();
    return false;
}

bool job_load(struct job *job, struct error *error)
{
    int64_t next_progress = clock_ms() + QUIET_MS;
    bool progress_shown = false;
    enum load_state state = LOAD_MORE;
    while (state != LOAD_DONE && state != LOAD_FAILED && !job_is_interrupted(job)) {
        if (state == LOAD_WAIT)
            poll(&(struct pollfd){.fd = loader_fd(&job->loader), .events = POLLIN}, 1, QUIET_MS);
        state = loader_step(&job->loader, error);
        loader_trim(&job->loader, state == LOAD_DONE);
        loader_compact(&job->loader);
        /* A silent pipe's writer may be asking for a password on this line. */
        if (state == LOAD_MORE && job->loader.stream.bytes_read && clock_ms() >= next_progress) {
            show_progress(&job->loader);
            next_progress = clock_ms() + PROGRESS_MS;
            progress_shown = true;
        }
    }
    if (progress_shown)
        report_progress("");
    return job_is_interrupted(job) ? FAIL(error, "interrupted") : state == LOAD_DONE;
}

void job_report_events(const struct job *job, const struct analysis *analysis)
{
    struct event_list events = events_list(analysis->profile, &analysis->query);
    struct buffer others = {0};
    events_append_others(&others, &events, analysis->selection.event);
    if (others.length && !job->request->query.events)
        report("showing %s; also recorded: %s; --event chooses", analysis->selection.event,
               buffer_string(&others));
    buffer_free(&others);
    ARRAY_FREE(events);
}
