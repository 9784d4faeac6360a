#include "cli/recording.h"

#include <poll.h>
#include <signal.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "cli/report.h"

enum {
    STOP_PATIENCE_MS = 3000,
    OUTPUT_LINES = 20,
};

bool recording_start(struct recording *recording, const struct request *request,
                     struct loader *loader, struct error *error)
{
    interrupt_catch();
    if (request->save && !sink_open(&recording->file, request->save, error))
        return false;
    recording->path = request->save;
    if (!recorder_start(&recording->recorder, &request->record,
                        request->save ? recording->file.fd : -1, error))
        return false;
    loader_add_recording(loader, &recording->recorder, request->save);
    return true;
}

/* Lets perf write what it still holds, and the command end by itself. */
static void wind_down(struct recorder *recorder)
{
    struct buffer unread = {0};
    struct error ignored;
    recorder_stop(recorder);
    for (int64_t end = clock_ms() + STOP_PATIENCE_MS; !recorder->ended && clock_ms() < end;
         unread.length = 0) {
        if (recorder->source.read(&recorder->source, &unread, &ignored) == SOURCE_WAIT)
            poll(&(struct pollfd){.fd = recorder->source.fd, .events = POLLIN}, 1,
                 (int)(end - clock_ms()) + 1);
    }
    buffer_free(&unread);
}

static void show_output(struct span output)
{
    ARRAY(struct span) lines = {0};
    while (output.length) {
        struct span line = span_take_line(&output);
        /* perf's closing words may follow a line that the command left unfinished. */
        line = span_head(line, span_find(line, "[ perf record:"));
        if (span_trim(line).length)
            ARRAY_PUSH(lines, line);
    }
    if (lines.count)
        report("the command's output%s:", lines.count > OUTPUT_LINES ? " ended with" : "");
    for (size_t i = lines.count - MIN(lines.count, OUTPUT_LINES); i < lines.count; i++)
        report_quote(lines.items[i]);
    ARRAY_FREE(lines);
}

static bool keep_file(struct recording *recording, struct error *error)
{
    /* A hangup or a kill is all the more reason to keep what was recorded. */
    int signal_number = interrupt_pending();
    interrupt_clear();
    recording->file.failure = recording->recorder.copy_failure;
    bool kept = sink_close(&recording->file, error);
    if (kept)
        report("saved the recording as %s", recording->path);
    if (signal_number)
        raise(signal_number);
    return kept;
}

bool recording_end(struct recording *recording, struct loader *loader, bool ok, struct error *error)
{
    struct recorder *recorder = &recording->recorder;
    bool recorded = loader->profile->samples.count > 0 || (ok && recorder->bytes > 0);
    if (loader->recorder)
        wind_down(recorder);
    loader_free(loader);
    if (recorder->options.command &&
        (recorded || span_contains(buffer_span(&recorder->output), "[ perf record:")))
        show_output(buffer_span(&recorder->output));
    if (recording->path && recorded)
        ok = keep_file(recording, error) && ok;
    else if (recording->path)
        sink_abandon(&recording->file);
    recorder_free(recorder);
    return ok;
}
