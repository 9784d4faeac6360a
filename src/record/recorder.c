#include "record/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "formats/perf_command.h"
#include "formats/perf_data/notes.h"
#include "load/outcome.h"
#include "load/perf_script.h"
#include "record/perf_failure.h"
#include "record/relay.h"

enum {
    OUTPUT_KEPT = 16 * 1024,
    LONGEST_FALSE_START_NS = 1000000000,
    /* What shells and launchers end with if they cannot run their command. */
    STATUS_NOT_RUNNABLE = 126,
    STATUS_NOT_FOUND = 127,
};

/* The command's own exit status is perf's too, so only perf's words tell that it failed. */
static bool has_failed(const struct recorder *recorder)
{
    struct span said = buffer_span(&recorder->output);
    bool finished = span_contains(said, "[ perf record:");
    return perf_failure_is_commands(said) ||
           (!finished && !recorder->stopping && !child_succeeded(&recorder->perf));
}

const char *recorder_kernel_advice(const struct recorder *recorder)
{
    struct buffer said = {0};
    child_complaints(&recorder->perf, &said);
    bool hidden = span_contains(buffer_span(&said), "check /proc/sys/kernel/kptr_restrict");
    buffer_free(&said);
    if (!hidden)
        return NULL;
    return geteuid() == 0 ? "kernel symbols are hidden; run 'sysctl kernel.kptr_restrict=0'"
                          : "kernel symbols are hidden; run 'sudo sysctl kernel.kptr_restrict=0', "
                            "or record with sudo";
}

bool recorder_had_a_false_start(const struct recorder *recorder)
{
    int status = recorder->perf.status;
    return recorder->ended && WIFEXITED(status) &&
           (WEXITSTATUS(status) == STATUS_NOT_RUNNABLE || WEXITSTATUS(status) == STATUS_NOT_FOUND);
}

bool recorder_has_truly_started(const struct recorder *recorder, int64_t duration)
{
    return duration >= LONGEST_FALSE_START_NS ||
           (recorder->ended && !recorder_had_a_false_start(recorder));
}

bool recorder_is_saving(const struct recorder *recorder)
{
    const struct saved_recording *saved = &recorder->saved;
    return saved->path && !saved->failure && (saved->begun || !recorder->ended);
}

/* The source */

static off_t output_size(const struct recorder *recorder)
{
    struct stat status;
    return recorder->perf.complaints && fstat(recorder->perf.complaints, &status) == 0
               ? status.st_size
               : 0;
}

/* A chatty command must not fill the disk, so all but the start and the end of its output goes. */
static void drop_old_output(const struct recorder *recorder)
{
    off_t middle = output_size(recorder) - (off_t)2 * OUTPUT_KEPT;
    if (middle > OUTPUT_KEPT)
        fallocate(recorder->perf.complaints, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  OUTPUT_KEPT, middle);
}

/* perf has closed its output. What is left of the command is ended too. */
static void note_end(struct recorder *recorder)
{
    recorder->ended = true;
    child_ended(&recorder->perf, true);
    recorder->stopping |= watchdog_has_acted(&recorder->watchdog);
    watchdog_stop_recording(&recorder->watchdog);

    off_t start = MAX(output_size(recorder) - OUTPUT_KEPT, 0);
    recorder->output.length = 0;
    ssize_t got = pread(recorder->perf.complaints, buffer_reserve(&recorder->output, OUTPUT_KEPT),
                        OUTPUT_KEPT, start);
    recorder->output.length = recorder->perf.complaints ? (size_t)MAX(got, 0) : 0;
}

bool recorder_stop(struct recorder *recorder)
{
    if (recorder->stopping || recorder->ended || !recorder->perf.pid)
        return false;
    watchdog_stop_recording(&recorder->watchdog);
    recorder->stopping = true;
    return true;
}

static void take_block(struct recorder *recorder, struct span block)
{
    if (recorder->bytes == 0)
        watchdog_start_clock(&recorder->watchdog);
    recorder->bytes += block.length;
    saved_recording_write(&recorder->saved, block);
    if (recorder->saved.failure)
        recorder_stop(recorder);
    drop_old_output(recorder);
}

static struct source *source_for(int fd, struct file_copies *copies)
{
#ifdef HAVE_ELFUTILS
    return source_relay(fd, copies);
#else
    (void)copies;
    return source_from_fd(fd);
#endif
}

static void release_perf(struct recorder *recorder)
{
    if (recorder->data)
        recorder->data->close(recorder->data);
    recorder->data = NULL;
    watchdog_free(&recorder->watchdog);
    child_stop(&recorder->perf);
}

static bool start_perf(struct recorder *recorder, struct error *error)
{
    int data[2];
    if (pipe2(data, O_CLOEXEC) != 0)
        return FAIL(error, "cannot start recording: %s", strerror(errno));

    /* The terminal is the browser's, but a file or pipe on standard input is the command's. */
    const struct arguments *arguments = &recorder->plan.arguments;
    bool started = child_start(&recorder->perf, arguments->items,
                               isatty(STDIN_FILENO) ? -1 : STDIN_FILENO, data[1]);
    if (!started)
        perf_explain_missing(error, errno);
    close(data[1]);
    bool watched = !started || watchdog_start(&recorder->watchdog, recorder->perf.pid, data[0],
                                              recorder->options.duration);
    recorder->data = source_for(data[0], &recorder->copies);
    recorder->ended = !started || !watched || !recorder->data;
    if (!watched || !recorder->data)
        return FAIL(error, "cannot start recording: there is no process or thread to spare");
    recorder->live.source.fd = recorder->data->fd;

    recorder->command_line.length = 0;
    for (size_t i = 0; arguments->items[i]; i++)
        buffer_printf(&recorder->command_line, "%s%s", i ? " " : "", arguments->items[i]);

    return started;
}

/* perf runs the command only once it has begun to write, so until then it can be run again. */
static enum source_state handle_failure(struct recorder *recorder, struct error *error)
{
    struct span said = buffer_span(&recorder->output);
    perf_failure_explain(said, &recorder->options, error);
    if (recorder->bytes > 0 || perf_failure_is_commands(said) ||
        !perf_plan_retreat(&recorder->plan, &recorder->options, said))
        return SOURCE_FAILED;
    release_perf(recorder);
    *error = (struct error){""};
    return start_perf(recorder, error) ? SOURCE_MORE : SOURCE_FAILED;
}

/* perf ends as its command did. */
static void save_ending(struct recorder *recorder)
{
    int status = recorder->perf.status;
    if (!recorder->options.command || recorder->stopping || recorder->facts.ending.is_known)
        return;
    recorder->facts.ending.is_known = true;
    recorder->facts.ending.status =
        (uint64_t)(WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status));
    struct buffer note = {0};
    notes_append_facts(&note, &recorder->facts);
    saved_recording_write(&recorder->saved, buffer_span(&note));
    buffer_free(&note);
}

static enum source_state read_recording(struct source *source, struct buffer *out,
                                        struct error *error)
{
    struct recorder *recorder = (struct recorder *)source;

    size_t start = out->length;
    enum source_state state = recorder->data->read(recorder->data, out, error);
    if (state == SOURCE_MORE)
        take_block(recorder, span_from(buffer_span(out), start));
    if (state != SOURCE_END)
        return state;
    note_end(recorder);
    if (has_failed(recorder))
        return handle_failure(recorder, error);
    save_ending(recorder);
    saved_recording_end(&recorder->saved);
    return SOURCE_END;
}

static void close_recording(struct source *source)
{
    recorder_stop((struct recorder *)source);
}

static void update(struct live_source *live, struct reader_context *context)
{
    struct recorder *recorder = (struct recorder *)live;
    /* The command may change until the first bytes have come. */
    struct span command = buffer_span(&recorder->command_line);
    if (recorder->bytes == 0 && !span_equal(command, span_of(reader_recording(context)->command)))
        perf_command_read(context, command);
    reader_recording(context)->ending = recorder->facts.ending;
    /* An old file is kept until the new recording has truly started. */
    if (outcome_has_samples(context) &&
        (recorder_has_truly_started(recorder, input_duration(reader_input(context))) ||
         !saved_recording_would_replace(&recorder->saved)))
        saved_recording_begin(&recorder->saved);
}

static bool is_saving(const struct live_source *live)
{
    return recorder_is_saving((const struct recorder *)live);
}

bool recorder_start(struct recorder *recorder, const struct record_options *options, bool unwinds,
                    const char *save, struct error *error)
{
    *recorder = (struct recorder){.live = {.source = {read_recording, close_recording, -1},
                                           .saved_as = save,
                                           .copies = &recorder->copies,
                                           .update = update,
                                           .is_saving = is_saving},
                                  .options = *options,
                                  .copies = NO_FILE_COPIES};
    perf_plan_make(&recorder->plan, options, unwinds);
    return saved_recording_init(&recorder->saved, save, error) && start_perf(recorder, error);
}

void recorder_free(struct recorder *recorder)
{
    release_perf(recorder);
    file_copies_free(&recorder->copies);
    perf_plan_free(&recorder->plan);
    buffer_free(&recorder->command_line);
    buffer_free(&recorder->output);
}
