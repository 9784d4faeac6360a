#include "cli/recording.h"

#include <poll.h>

#include "base/system/clock.h"
#include "base/system/interrupt.h"
#include "cli/report.h"
#include "record/recorder.h"

enum {
    SHOWN_LINES = 20,
};

bool recording_start(struct recorder *recorder, const struct request *request,
                     struct loader *loader, struct error *error)
{
    interrupt_catch();
    if (!recorder_start(recorder, &request->record, reads_perf_natively(&request->read),
                        request->save, error))
        return false;
    loader_add_recording(loader, &recorder->live);
    return true;
}

/* Lets the sampler write what it still holds, and the command end by itself. */
static void wind_down(struct recorder *recorder, struct loader *loader)
{
    struct buffer unread = {0};
    struct error ignored;
    recorder_stop(recorder);
    for (int64_t end = clock_ms() + WATCHDOG_PATIENCE_MS; !recorder->ended && clock_ms() < end;
         unread.length = 0) {
        /* What is saved is also read, as only that tells which programs to keep with it. */
        bool reads = recorder->saved.path && loader_is_recording(loader);
        if (reads ? loader_step(loader, &ignored) == LOAD_WAIT
                  : recorder->live.source.read(&recorder->live.source, &unread, &ignored) ==
                        SOURCE_WAIT)
            poll(&(struct pollfd){.fd = reads ? loader_fd(loader) : recorder->live.source.fd,
                                  .events = POLLIN},
                 1, (int)(end - clock_ms()) + 1);
    }
    while (recorder->saved.path && recorder->ended && loader->stream.stepping &&
           loader_is_recording(loader))
        loader_step(loader, &ignored);
    buffer_free(&unread);
}

void recording_show_output(struct span output)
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
        report("the command's output%s:", lines.count > SHOWN_LINES ? " ended with" : "");
    for (size_t i = lines.count - MIN(lines.count, SHOWN_LINES); i < lines.count; i++)
        report_quote(lines.items[i]);
    ARRAY_FREE(lines);
}

static void show_ending(const struct recording *facts)
{
    struct buffer text = {0};
    recording_append_ending(&text, facts);
    report("warning: the command %s", buffer_string(&text));
    buffer_free(&text);
}

bool recording_end(struct recorder *recorder, struct loader *loader, struct error *error)
{
    if (recorder_of(loader))
        wind_down(recorder, loader);
    bool recorded = loader->has_recorded;
    loader_close(loader);

    if (recorder->options.command &&
        (recorded || !recorder->uses_perf ||
         span_contains(buffer_span(&recorder->output), "[ perf record:")))
        recording_show_output(buffer_span(&recorder->output));
    if (recorded && recording_has_failed(&recorder->facts))
        show_ending(&recorder->facts);
    if ((recorded || !recorder->uses_perf) && recorder->notice.length)
        report("%s", buffer_string(&recorder->notice));

    if (recorded && !recorder_had_a_false_start(recorder))
        saved_recording_begin(&recorder->saved);
    bool ok = saved_recording_close(&recorder->saved, error);
    if (ok && recorder->saved.begun)
        report("saved the recording as %s", recorder->saved.path);
    else if (ok && recorded && recorder->saved.path)
        report(FALSE_START_FORMAT, recorder->saved.path);
    recorder_free(recorder);
    return ok;
}
