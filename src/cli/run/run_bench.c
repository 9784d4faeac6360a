/* The command that runs two commands in turn, and compares them. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/file.h"
#include "base/system/interrupt.h"
#include "cli/commands.h"
#include "cli/gate.h"
#include "cli/report.h"
#include "cli/run/benchmark.h"
#include "load/run_folder.h"
#include "output/writer.h"
#include "query/analyse.h"

enum {
    DEFAULT_ROWS = 10
};

/* Runs cannot be repeated at once, so all that can be known is checked before them. */
static bool check_setup(const struct request *request, struct error *error)
{
    if (!reads_perf_natively(&request->read))
        return FAIL(error, "bench needs a build with elfutils; install libdw-dev, and build again");
    return sink_is_standard(request->output) || file_can_write(request->output) ||
           FAIL(error, "cannot write %s: %s", request->output, strerror(errno));
}

static bool make_folder(struct buffer *folder, const char *save, struct error *error)
{
    if (!save)
        return scratch_folder(folder) ||
               FAIL(error, "cannot make a folder for the runs: %s; set TMPDIR", strerror(errno));
    buffer_printf(folder, "%s/", save);
    bool ok =
        (mkdir(save, 0777) == 0 || errno == EEXIST) && access(buffer_string(folder), W_OK) == 0;
    buffer_set(folder, span_of(save));
    return ok || FAIL(error, "cannot write into %s: %s", save, strerror(errno));
}

static enum status write_result(const struct request *request, const struct analysis *analysis,
                                struct sampling_cost cost, struct error *error)
{
    struct search search = {0};
    if (request->show.search && !search_run(&search, analysis, request->show.search, error))
        return STATUS_FAILED;
    struct ranking ranking = {0};
    ranking_build(&ranking, analysis, &search, MEASURE_SELF, false);
    struct bench_result result = {analysis, &ranking, cost,
                                  request_row_limit(request, DEFAULT_ROWS)};
    enum status status = STATUS_FAILED;
    if (output_write(request->json ? OUTPUT_BENCH_JSON : OUTPUT_BENCH, request->output,
                     &(struct content){.analysis = analysis, .bench = &result}, NULL, error))
        status = request->fail_above >= 0 &&
                         gate_fails(analysis, &ranking, request->fail_above, !search.active)
                     ? STATUS_THRESHOLD
                     : STATUS_OK;
    ARRAY_FREE(ranking);
    search_free(&search);
    return status;
}

/* Ctrl-C only ends the runs, though it passes no gate. Another signal fails, after the result. */
static enum status measure(struct job *job, const char *folder, int terminal, struct error *error)
{
    const struct request *request = job->request;
    struct analysis_caches caches = {0};
    struct sampling_cost cost;
    struct analysis analysis;
    enum status status = STATUS_FAILED;
    bool ok = benchmark_run(job, folder, &caches, &cost, error);
    int ending = interrupt_pending() == SIGINT ? 0 : interrupt_pending();
    bool is_gate_cut = interrupt_pending() && request->fail_above >= 0;
    interrupt_clear();
    if (ok && analysis_run_with(&analysis, loader_profile(&job->loader), &request->query, &caches,
                                NULL, error)) {
        job_take_warnings(job, &analysis);
        if (!costs_any(analysis_total(&analysis)))
            report("warning: the filters leave nothing");
        status = write_result(request, &analysis, cost, error);
        analysis_free(&analysis);
    }
    analysis_caches_free(&caches);
    if (request->save && loader_has_samples(&job->loader))
        report("saved the runs in %s", folder);
    if (status == STATUS_OK && (ending || is_gate_cut)) {
        error_set(error, "the runs were cut short: %s", strsignal(ending ? ending : SIGINT));
        return STATUS_FAILED;
    }
    if (status != STATUS_FAILED && !ending && terminal >= 0 && !browse(job, terminal, error))
        return STATUS_FAILED;
    return status;
}

int run_bench(const struct request *request, struct error *error)
{
    struct request adjusted = *request;
    int terminal = prepare_to_browse(&adjusted);
    struct buffer folder = {0};
    struct job job;
    enum status status = STATUS_FAILED;
    interrupt_catch();
    if (job_init(&job, &adjusted, error) && check_setup(request, error) &&
        make_folder(&folder, request->save, error)) {
        status = measure(&job, buffer_string(&folder), terminal, error);
        if (!request->save)
            run_folder_remove(buffer_string(&folder));
    }
    if (terminal >= 0)
        close(terminal);
    buffer_free(&folder);
    return job_finish(&job, status, error);
}
