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
#include "record/perf_plan.h"
#include "record/relay.h"
#include "record/samplers/event_plan.h"
#include "record/samplers/sampling.h"

enum {
    OUTPUT_KEPT = 16 * 1024,
    LONGEST_HEAD = 16 * 1024 * 1024,
    LONGEST_FALSE_START_NS = 1000000000,
    /* What shells and launchers end with if they cannot run their command. */
    STATUS_NOT_RUNNABLE = 126,
    STATUS_NOT_FOUND = 127,
};

/* The command's own exit status is perf's too, so only perf's words tell that it failed. */
static bool has_perf_failed(const struct recorder *recorder)
{
    struct span said = buffer_span(&recorder->output);
    bool finished = span_contains(said, "[ perf record:");
    return perf_failure_is_commands(said) ||
           (!finished && !recorder->stopping && !child_succeeded(&recorder->sampler));
}

const char *recorder_kernel_advice(const struct recorder *recorder)
{
    struct buffer said = {0};
    child_complaints(&recorder->sampler, &said);
    bool hidden = recorder->uses_perf
                      ? span_contains(buffer_span(&said), "check /proc/sys/kernel/kptr_restrict")
                      : recorder->is_kernel_hidden;
    buffer_free(&said);
    if (!hidden)
        return NULL;
    return geteuid() == 0 ? "kernel symbols are hidden; run 'sysctl kernel.kptr_restrict=0'"
                          : "kernel symbols are hidden; run 'sudo sysctl kernel.kptr_restrict=0', "
                            "or record with sudo";
}

bool recorder_had_a_false_start(const struct recorder *recorder)
{
    int status = recorder->sampler.status;
    return recorder->ended && WIFEXITED(status) &&
           (WEXITSTATUS(status) == STATUS_NOT_RUNNABLE || WEXITSTATUS(status) == STATUS_NOT_FOUND);
}

bool recorder_has_truly_started(const struct recorder *recorder, int64_t duration)
{
    return duration >= LONGEST_FALSE_START_NS ||
           (recorder->ended && !recorder_had_a_false_start(recorder));
}

static bool is_saving(const struct live_source *live)
{
    const struct recorder *recorder = (const struct recorder *)live;
    const struct saved_recording *saved = &recorder->saved;
    return saved->path && !saved->failure && (saved->begun || !recorder->ended);
}

/* The source */

static off_t output_size(const struct recorder *recorder)
{
    struct stat status;
    return recorder->sampler.complaints && fstat(recorder->sampler.complaints, &status) == 0
               ? status.st_size
               : 0;
}

/* A chatty command must not fill the disk, so all but the start and the end of its output goes. */
static void drop_old_output(const struct recorder *recorder)
{
    off_t middle = output_size(recorder) - (off_t)2 * OUTPUT_KEPT;
    if (middle > OUTPUT_KEPT)
        fallocate(recorder->sampler.complaints, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  OUTPUT_KEPT, middle);
}

/* The sampler has closed its output. What is left of the command is ended too. */
static void note_end(struct recorder *recorder)
{
    recorder->ended = true;
    child_ended(&recorder->sampler, true);
    recorder->stopping |= watchdog_has_acted(&recorder->watchdog);
    watchdog_stop_recording(&recorder->watchdog);

    off_t start = MAX(output_size(recorder) - OUTPUT_KEPT, 0);
    recorder->output.length = 0;
    ssize_t got = pread(recorder->sampler.complaints,
                        buffer_reserve(&recorder->output, OUTPUT_KEPT), OUTPUT_KEPT, start);
    recorder->output.length = recorder->sampler.complaints ? (size_t)MAX(got, 0) : 0;
}

bool recorder_stop(struct recorder *recorder)
{
    if (recorder->stopping || recorder->ended || !recorder->sampler.pid)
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
    if (recorder->saves_as_is)
        saved_recording_write(&recorder->saved, block);
    else if (recorder->uses_perf && recorder->bytes <= LONGEST_HEAD)
        buffer_append(&recorder->head, block);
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

/* The sampler ends as its command did. */
static void note_ending(struct recorder *recorder)
{
    int status = recorder->sampler.status;
    if (!recorder->options.command || recorder->stopping || recorder->facts.ending.is_known)
        return;
    recorder->facts.ending.is_known = true;
    recorder->facts.ending.status =
        (uint64_t)(WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status));
}

static enum source_state read_recording(struct source *source, struct buffer *out,
                                        struct error *error)
{
    struct recorder *recorder = (struct recorder *)source;
    size_t start = out->length;
    enum source_state state = recorder->data->read(recorder->data, out, error);
    if (state == SOURCE_MORE)
        take_block(recorder, span_from(buffer_span(out), start));
    if (state != SOURCE_END || recorder->ended)
        return state;
    note_end(recorder);
    if (recorder->uses_perf && has_perf_failed(recorder)) {
        perf_failure_explain(buffer_span(&recorder->output), &recorder->options, error);
        return SOURCE_FAILED;
    }
    if (!recorder->uses_perf && WIFSIGNALED(recorder->sampler.status)) {
        error_set(error, "the sampler was killed by signal %d", WTERMSIG(recorder->sampler.status));
        return SOURCE_CUT;
    }
    note_ending(recorder);
    recorder->has_news = true;
    return SOURCE_END;
}

static void close_recording(struct source *source)
{
    recorder_stop((struct recorder *)source);
}

/* Saving */

/* An old file is kept until the new recording has truly started. */
static void save(struct recorder *recorder, struct reader_context *context)
{
    struct saved_recording *saved = &recorder->saved;
    struct buffer *unsaved = &recorder->live.unsaved;
    if (context->needs_perf && !recorder->saves_as_is) {
        recorder->saves_as_is = true;
        buffer_set(&saved->held, buffer_span(&recorder->head));
        unsaved->length = 0;
    }
    /* As it comes from perf, the stream may end within a record until it is over. */
    if (recorder->has_news &&
        (recorder->saves_as_is ? recorder->ended : unsaved->length || recorder->ended)) {
        notes_append_facts(unsaved, &recorder->facts);
        recorder->has_news = false;
    }
    if (unsaved->length)
        saved_recording_write(saved, buffer_span(unsaved));
    unsaved->length = 0;
    if (outcome_has_samples(context) &&
        (recorder_has_truly_started(recorder, input_duration(reader_input(context))) ||
         !saved_recording_would_replace(saved)))
        saved_recording_begin(saved);
    if (saved->failure)
        recorder_stop(recorder);
}

static void update(struct live_source *live, struct reader_context *context)
{
    struct recorder *recorder = (struct recorder *)live;
    struct recording *recording = reader_recording(context);
    if (recorder->uses_perf && !recording->command)
        perf_command_read(context, buffer_span(&recorder->command_line));
    if (recorder->has_news)
        recording_merge(recording, &recorder->facts, &context->builder->profile.texts);
    if (live->saved_as)
        save(recorder, context);
    else
        recorder->has_news = false;
}

/* Starting */

static void append_words(struct buffer *out, const char *const *words)
{
    for (; words && *words; words++) {
        buffer_separate(out, " ");
        buffer_add(out, *words);
    }
}

static void watch(struct recorder *recorder, int data)
{
    if (recorder->sampler.pid)
        watchdog_start(&recorder->watchdog, recorder->sampler.pid, data,
                       recorder->options.duration);
}

static bool start_perf(struct recorder *recorder, int input, const int data[2], struct error *error)
{
    struct perf_plan plan;
    perf_plan_make(&plan, &recorder->options, !recorder->saves_as_is);
    recorder->uses_perf = true;
    append_words(&recorder->command_line, plan.arguments.items);
    buffer_add(&recorder->notice, plan.choice ? plan.choice : "");
    bool started = child_start(&recorder->sampler, plan.arguments.items, input, data[1]);
    if (!started)
        perf_explain_missing(error, errno);
    watch(recorder, data[0]);
    perf_plan_free(&plan);
    return started;
}

/* The watchdog is there before the command, in case ncflame is suspended or killed at once. */
static bool start_sampler(struct recorder *recorder, int input, const int data[2],
                          struct error *error)
{
    const struct record_options *options = &recorder->options;
    struct sampling_start start = {.needs_perf = true};
    if (options->heap && recorder->saves_as_is)
        return FAIL(error, "--heap needs a build with elfutils, and cannot go with --via-perf");
#ifdef HAVE_ELFUTILS
    recorder->options.preload = &recorder->preload;
    if (options->heap && !preload_prepare(&recorder->preload, options->command[0], error))
        return false;
    if (options->sampler != SAMPLER_PERF && !recorder->saves_as_is &&
        event_plan_is_possible(options)) {
        int line = sampling_hold(&recorder->sampler, options, input, data[1]);
        watch(recorder, data[0]);
        start = sampling_release(line);
    }
#endif
    if (start.needs_perf &&
        (options->sampler == SAMPLER_AUTO || options->sampler == SAMPLER_PERF)) {
        watchdog_free(&recorder->watchdog);
        child_stop(&recorder->sampler);
        return start_perf(recorder, input, data, error);
    }
    if (start.needs_perf)
        return FAIL(error, "only perf can %s; leave out --sampler",
                    recorder->saves_as_is ? "record what perf is to read"
                                          : "record this event or call graph, if it exists");
    if (!start.ok) {
        *error = start.message;
        return false;
    }
    buffer_add(&recorder->notice, start.message.text);
    recorder->is_kernel_hidden = start.is_kernel_hidden;
    append_words(&recorder->command_line, options->invocation);
    append_words(&recorder->program, options->command);
    recorder->facts.command = buffer_string(&recorder->command_line);
    recorder->facts.program = options->command ? buffer_string(&recorder->program) : NULL;
    return true;
}

bool recorder_start(struct recorder *recorder, const struct record_options *options, bool unwinds,
                    const char *save_as, struct error *error)
{
    *recorder = (struct recorder){.live = {.source = {read_recording, close_recording, -1},
                                           .saved_as = save_as,
                                           .copies = &recorder->copies,
                                           .update = update,
                                           .is_saving = is_saving},
                                  .options = *options,
                                  .facts.clock = clock_reading_now(),
                                  .saves_as_is = !unwinds,
                                  .copies = NO_FILE_COPIES,
                                  .has_news = true,
                                  .ended = true};
    int data[2];
    if (!saved_recording_init(&recorder->saved, save_as, error))
        return false;
    if (pipe2(data, O_CLOEXEC) != 0)
        return FAIL(error, "cannot start recording: %s", strerror(errno));

    /* The terminal is the browser's, but a file or pipe on standard input is the command's. */
    bool started = start_sampler(recorder, isatty(STDIN_FILENO) ? -1 : STDIN_FILENO, data, error);
    close(data[1]);
    if (!started) {
        close(data[0]);
        return false;
    }
    recorder->data = source_for(data[0], &recorder->copies);
    recorder->ended = !recorder->watchdog.pid || !recorder->data;
    if (recorder->ended)
        return FAIL(error, "cannot start recording: there is no process or thread to spare");
    recorder->live.source.fd = recorder->data->fd;
    return true;
}

void recorder_free(struct recorder *recorder)
{
    if (recorder->data)
        recorder->data->close(recorder->data);
    watchdog_free(&recorder->watchdog);
    child_stop(&recorder->sampler);
    file_copies_free(&recorder->copies);
    if (recorder->preload.fd > 0)
        close(recorder->preload.fd);
    struct buffer *buffers[] = {&recorder->command_line, &recorder->program,
                                &recorder->notice,       &recorder->head,
                                &recorder->output,       &recorder->live.unsaved};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}
