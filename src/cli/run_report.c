/* The commands that load everything, analyse it once and write the result. */
#include "cli/commands.h"
#include "cli/job.h"
#include "output/folded.h"

/* Writes to the sink. On STATUS_FAILED the output is not put in place. */
typedef enum status writer(struct sink *sink, const struct request *request,
                           const struct analysis *analysis, struct error *error);

static enum status write_analysis(const struct job *job, const struct analysis *analysis,
                                  writer *write, struct error *error)
{
    struct sink sink;
    job_report_events(job, analysis);
    if (!sink_open(&sink, job->request->output, error))
        return STATUS_FAILED;
    enum status status = write(&sink, job->request, analysis, error);
    if (status == STATUS_FAILED || status == STATUS_USAGE) {
        sink_abandon(&sink);
        return status;
    }
    return sink_close(&sink, error) ? status : STATUS_FAILED;
}

static enum status run(const struct request *request, writer *write, struct error *error)
{
    struct job job;
    struct analysis analysis;
    enum status status = STATUS_FAILED;
    if (job_init(&job, request, error) && job_load(&job, error) &&
        analysis_run(&analysis, &job.profile, &request->query, error)) {
        status = write_analysis(&job, &analysis, write, error);
        analysis_free(&analysis);
    }
    job_free(&job);
    return status;
}

static enum status write_folded(struct sink *sink, const struct request *request,
                                const struct analysis *analysis, struct error *error)
{
    (void)request;
    (void)error;
    folded_write(sink, analysis);
    return STATUS_OK;
}

enum status run_fold(const struct request *request, struct error *error)
{
    return run(request, write_folded, error);
}
