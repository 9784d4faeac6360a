/* The command that writes a profile to hand on. */
#include "cli/run/run_export.h"

#include "cli/commands.h"
#include "cli/job.h"
#include "output/writer.h"
#include "query/analyse.h"

struct read_options export_read_options(const struct request *request, enum output output)
{
    struct read_options read = request->read;
    if (output != OUTPUT_PPROF || request->query.step_count || !reads_perf_natively(&read))
        return read;
    if (read.inlining == INLINE_UNWOUND)
        read.inlining = INLINE_ALWAYS;
    if (read.naming.unknown == UNKNOWN_DEFAULT)
        read.naming.unknown = UNKNOWN_BY_FUNCTION;
    return read;
}

bool export_hides_inlines(const struct analysis *analysis)
{
    const struct selection *selection = &analysis->selection;
    for (size_t i = 0; i < selection->inputs.count; i++) {
        const struct recording *recording = &selection_input(selection, i)->recording;
        enum names names = recording->stacks.names;
        if (names == NAMES_GIVEN || names == NAMES_CONVERTED ||
            recording->stacks.callers == CALLERS_UNWOUND)
            return false;
    }
    return true;
}

int run_export(const struct request *request, struct error *error)
{
    enum output output = request->output ? output_for_path(request->output) : OUTPUTS;
    if (!output_is_export(output)) {
        error_set(error, "export needs -o with a name that ends in .pb.gz for pprof, or in .perf "
                         "or .perf.gz for perf text");
        return STATUS_USAGE;
    }
    if (!compression_is_built_in(compression_for_path(request->output), error))
        return STATUS_FAILED;

    struct request adjusted = *request;
    adjusted.read = export_read_options(request, output);
    struct job job;
    struct analysis analysis;
    bool ok = job_init(&job, &adjusted, error) && job_load(&job, error) &&
              job_may_replace_output(&job, error) &&
              analysis_run(&analysis, loader_profile(&job.loader), &request->query, NULL, error);
    if (ok) {
        struct content content = {
            .analysis = &analysis,
            .query = &request->query,
            .inlines_on_demand =
                adjusted.read.inlining != request->read.inlining && export_hides_inlines(&analysis),
            .is_new_recording = request->command == COMMAND_RECORD,
        };
        job_take_warnings(&job, &analysis);
        ok = output_write(output, request->output, &content, NULL, error);
        analysis_free(&analysis);
    }
    return job_finish(&job, ok ? STATUS_OK : STATUS_FAILED, error);
}
