/* The command that records: into the browser, or into the kind of file that -o names. */
#include <errno.h>

#include "base/system/file.h"
#include "cli/commands.h"
#include "cli/job.h"
#include "output/guard.h"
#include "output/writer.h"

/* "run.data", and what people and perf make of it: "perf.data.old", "perf.data.2", "a.data.zst". */
static bool names_recording(const char *path)
{
    static const char *const text_endings[] = {".txt", ".text", ".log", ".out", ".json"};
    struct span name = span_basename(span_of(path));
    compression_take_ending(&name);
    for (size_t i = 0; i < COUNT_OF(text_endings); i++) {
        if (file_drop_ending(&name, text_endings[i]))
            return false;
    }
    return output_for_path(path) == OUTPUTS &&
           (span_starts(name, "perf.data") || span_contains(name, ".data.") ||
            file_drop_ending(&name, ".data"));
}

/* The command's inputs are its standard input and whatever its words name. */
static bool spares_inputs(const struct request *request, struct error *error)
{
    for (size_t i = 0; i < request->files.count; i++) {
        if (!guard_input(request->output, request->files.items[i].path, error))
            return false;
    }
    for (const char *const *word = request->record.command; word && *word; word++) {
        if (!guard_input(request->output, *word, error))
            return false;
    }
    return guard_input(request->output, "-", error);
}

/* A recording cannot be repeated, so all that can be known of the output is checked before it. */
static bool check_output(const struct request *request, enum output output, struct error *error)
{
    const char *path = request->output;
    if (output_is_export(output) &&
        (request->files.count || request->query.base_time.kind != TIME_ALL))
        return FAIL(error, "a comparison cannot be exported; record first, and then compare");
    if (!file_can_write(path))
        return FAIL(error, "cannot write %s: %s", path, strerror(errno));
    if (!compression_is_built_in(compression_for_path(path), error) ||
        !spares_inputs(request, error))
        return false;
    return output != OUTPUTS || guard_recording(path, NULL, &(struct error){""}) ||
           FAIL(error,
                "%s holds a recording, and a text picture would replace it; for a new recording "
                "of that name, use --save",
                path);
}

/* As --save, and with nothing else to show. */
static int run_save(const struct request *request, struct error *error)
{
    struct request adjusted = *request;
    adjusted.save = request->output;
    adjusted.output = NULL;
    struct job job;
    bool ok = job_init(&job, &adjusted, error) && job_load(&job, error);
    return job_finish(&job, ok ? STATUS_OK : STATUS_FAILED, error);
}

int run_record(const struct request *request, struct error *error)
{
    const char *path = request->output;
    if (request->flight.folder)
        return run_flight(request, error);
    if (sink_is_standard(path))
        return run_browse(request, error);
    bool is_recording = names_recording(path);
    if (request->save && is_recording != file_is_same_path(request->save, path)) {
        error_set(error, is_recording ? "-o and --save both name a recording; give one of them"
                                      : "-o and --save name the same file; give one of them");
        return STATUS_USAGE;
    }
    if (is_recording)
        return run_save(request, error);

    enum output output = output_for_path(path);
    if (!check_output(request, output, error))
        return STATUS_FAILED;
    if (output_is_export(output))
        return run_export(request, error);
    if (output == OUTPUT_SVG)
        return run_svg(request, error);
    return output == OUTPUT_FOLDED ? run_fold(request, error) : run_print(request, error);
}
