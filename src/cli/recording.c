#include "cli/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "cli/report.h"

enum {
    STOP_PATIENCE_MS = 4000,
    OUTPUT_LINES = 20,
};

/*
 * Written in place, so that no crash can lose what has been recorded. As with perf, a file of
 * that name becomes NAME.old.
 */
static bool open_file(struct recording *recording, const char *path, struct error *error)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        buffer_printf(&recording->set_aside, "%s.old", path);
        if (rename(path, buffer_string(&recording->set_aside)) != 0)
            return FAIL(error, "cannot rename %s to make room: %s", path, strerror(errno));
    }
    recording->file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (recording->file < 0)
        return FAIL(error, "cannot write %s: %s", path, strerror(errno));
    recording->path = path;
    return true;
}

bool recording_start(struct recording *recording, const struct request *request,
                     struct loader *loader, struct error *error)
{
    interrupt_catch();
    if (request->save && !open_file(recording, request->save, error))
        return false;
    if (!recorder_start(&recording->recorder, &request->record, reads_perf_natively(&request->read),
                        request->save ? recording->file : -1, error))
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

/* perf ends as its command did. */
static void show_ending(int status)
{
    if (WIFSIGNALED(status))
        report("warning: the command was killed by signal %d", WTERMSIG(status));
    else if (WEXITSTATUS(status))
        report("warning: the command ended with status %d", WEXITSTATUS(status));
}

static bool keep_file(const struct recording *recording, struct error *error)
{
    int failure = close(recording->file) == 0 ? recording->recorder.copy_failure : errno;
    if (failure)
        return FAIL(error, "cannot write all of %s: %s", recording->path, strerror(failure));
    report("saved the recording as %s", recording->path);
    return true;
}

static void take_back_file(struct recording *recording)
{
    struct stat status;
    close(recording->file);
    if (recording->set_aside.length)
        rename(buffer_string(&recording->set_aside), recording->path);
    else if (lstat(recording->path, &status) == 0 && S_ISREG(status.st_mode))
        unlink(recording->path);
}

bool recording_end(struct recording *recording, struct loader *loader, bool ok, struct error *error)
{
    struct recorder *recorder = &recording->recorder;
    bool recorded = loader_has_samples(loader) || (ok && recorder->bytes > 0);
    bool ended_by_itself = recorder->at_end && !recorder->stopping;
    if (loader->recorder)
        wind_down(recorder);
    loader_close(loader);
    if (recorder->options.command &&
        (recorded || span_contains(buffer_span(&recorder->output), "[ perf record:")))
        show_output(buffer_span(&recorder->output));
    if (recorder->options.command && recorded && ended_by_itself)
        show_ending(recorder->perf.status);
    if (recorded && recorder->plan.choice)
        report("%s", recorder->plan.choice);
    if (recording->path && recorded)
        ok = keep_file(recording, error) && ok;
    else if (recording->path)
        take_back_file(recording);
    buffer_free(&recording->set_aside);
    recorder_free(recorder);
    return ok;
}
