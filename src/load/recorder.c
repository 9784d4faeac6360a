#include "load/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "load/perf_script.h"

/* Not round, so that sampling does not keep step with timers. The whole system gets the lower. */
#define SYSTEM_FREQUENCY "99"
#define PROCESS_FREQUENCY "997"

enum {
    STOP_SECONDS = 3,
    OUTPUT_KEPT = 16 * 1024,
    LEAST_RECORDING = 64, /* perf writes a header even when it goes on to fail */
};

struct arguments {
    const char **items;
    size_t count;
    size_t capacity;
};

static void add_option(struct arguments *arguments, const char *name, const char *value)
{
    if (!value)
        return;
    ARRAY_PUSH(*arguments, name);
    ARRAY_PUSH(*arguments, value);
}

static struct arguments arguments_for(const struct record_options *options)
{
    const char *frequency = options->all_cpus ? SYSTEM_FREQUENCY : PROCESS_FREQUENCY;
    struct arguments arguments = {0};
    add_option(&arguments, "perf", "record");
    ARRAY_PUSH(arguments, "--no-buffering"); /* or nothing would arrive until the end */
    add_option(&arguments, "-o", "-");
    add_option(&arguments, "-F", options->frequency ? options->frequency : frequency);
    add_option(&arguments, "-e", options->event);
    add_option(&arguments, "--call-graph", options->call_graph ? options->call_graph : "fp");
    add_option(&arguments, "-p", options->pids);
    if (options->all_cpus)
        ARRAY_PUSH(arguments, "-a");
    if (options->command)
        ARRAY_PUSH(arguments, "--");
    for (size_t i = 0; options->command && options->command[i]; i++)
        ARRAY_PUSH(arguments, options->command[i]);
    ARRAY_PUSH(arguments, NULL);
    return arguments;
}

/* Failures */

static const char *remedy_for(struct span said)
{
    static const struct {
        const char *sign;
        const char *remedy;
    } remedies[] = {
        {"perf_event_paranoid", "this user may not record: run 'sudo sysctl "
                                "kernel.perf_event_paranoid=1' (0 for -a), or use sudo"},
        {"No permission", "this user may not record that; use sudo"},
        {"not found for kernel", "install the perf package for this kernel"},
        {"Workload failed", "the command cannot be run; check its name"},
        {"' workload: ", "the command cannot be run; check its name"},
        {"No such process", "there is no such process; check the pid"},
        {"create thread/CPU maps", "there is no such process; check the pid"},
        {"not supported", "the event is not supported here; try -e cpu-clock, or see 'perf list'"},
        {"doesn't support",
         "the event is not supported here; try -e cpu-clock, or see 'perf list'"},
        {"event syntax error", "there is no such event; try -e cpu-clock, or see 'perf list'"},
        {"call-graph", "--call-graph takes fp, dwarf or lbr"},
        {"mmap", "perf may not lock enough memory; raise kernel.perf_event_mlock_kb"},
    };
    for (size_t i = 0; i < COUNT_OF(remedies); i++) {
        if (span_contains(said, remedies[i].sign))
            return remedies[i].remedy;
    }
    return NULL;
}

/* The command's own exit status is perf's too, so only perf's words tell that it failed. */
static bool explain_failure(const struct recorder *recorder, struct error *error)
{
    enum {
        QUOTED = 160
    };
    struct buffer said = {0};
    child_complaints(&recorder->perf, &said);
    bool finished = span_contains(buffer_span(&recorder->output), "[ perf record:");
    bool workload = span_starts(buffer_span(&said), "Workload failed") ||
                    (span_starts(buffer_span(&said), "Failed to collect '") &&
                     span_contains(buffer_span(&said), "' workload: "));
    bool failed =
        workload || (!finished && !recorder->stopping && !child_succeeded(&recorder->perf));
    const char *remedy = remedy_for(buffer_span(&said));
    said.length = span_head(buffer_span(&said), span_find(buffer_span(&said), " Usage: ")).length;
    if (failed)
        error_set(error, "%s; perf said: %.*s%s", remedy ? remedy : "the recording failed",
                  SPAN_ARGS(span_head(buffer_span(&said), QUOTED)),
                  said.length > QUOTED ? "..." : "");
    buffer_free(&said);
    return failed;
}

bool recorder_lacks_kernel_symbols(const struct recorder *recorder)
{
    struct buffer said = {0};
    child_complaints(&recorder->perf, &said);
    bool hidden = span_contains(buffer_span(&said), "check /proc/sys/kernel/kptr_restrict");
    buffer_free(&said);
    return hidden;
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

static void end_processes(struct recorder *recorder, bool wait)
{
    if (recorder->ended)
        return;
    recorder->ended = true;
    /* Until perf is reaped its group id cannot be reused, so the group is safe to kill. */
    siginfo_t info;
    if (wait && recorder->perf.pid)
        waitid(P_PID, (id_t)recorder->perf.pid, &info, WEXITED | WNOWAIT);
    if (recorder->perf.pid)
        kill(-recorder->perf.pid, SIGKILL);
    child_ended(&recorder->perf, true);

    off_t start = MAX(output_size(recorder) - OUTPUT_KEPT, 0);
    ssize_t got = pread(recorder->perf.complaints, buffer_reserve(&recorder->output, OUTPUT_KEPT),
                        OUTPUT_KEPT, start);
    recorder->output.length = recorder->perf.complaints ? (size_t)MAX(got, 0) : 0;
}

static void set_timer(const struct recorder *recorder, double seconds)
{
    seconds = fmin(seconds, INT32_MAX);
    struct itimerspec when = {.it_value = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)}};
    timerfd_settime(recorder->timer, 0, &when, NULL);
}

bool recorder_stop(struct recorder *recorder)
{
    if (recorder->stopping || recorder->ended || !recorder->perf.pid)
        return false;
    kill(recorder->perf.pid, SIGINT); /* it ends a command, and leaves an attached process */
    set_timer(recorder, STOP_SECONDS);
    recorder->stopping = true;
    return true;
}

/* perf waits for its command, which may ignore being asked to end. */
static void time_out(struct recorder *recorder)
{
    if (!recorder_stop(recorder) && recorder->perf.pid)
        kill(-recorder->perf.pid, SIGKILL);
}

static void take_block(struct recorder *recorder, struct span block)
{
    /* The duration counts from when perf is up, which on a slow board takes a while. */
    if (!recorder->stopping && recorder->bytes < LEAST_RECORDING &&
        recorder->bytes + block.length >= LEAST_RECORDING)
        set_timer(recorder, recorder->options.duration);
    recorder->bytes += block.length;
    if (recorder->copy >= 0 && !recorder->copy_failure && !write_all(recorder->copy, block)) {
        recorder->copy_failure = errno;
        recorder_stop(recorder);
    }
    drop_old_output(recorder);
}

static enum source_state read_recording(struct source *source, struct buffer *out,
                                        struct error *error)
{
    struct recorder *recorder = (struct recorder *)source;
    uint64_t expirations = 0;
    if (read(recorder->timer, &expirations, sizeof expirations) > 0)
        time_out(recorder);
    size_t start = out->length;
    enum source_state state = recorder->data->read(recorder->data, out, error);
    if (state == SOURCE_MORE)
        take_block(recorder, span_from(buffer_span(out), start));
    if (state != SOURCE_END)
        return state;
    recorder->at_end = true;
    end_processes(recorder, true);
    return explain_failure(recorder, error) ? SOURCE_FAILED : SOURCE_END;
}

static void close_recording(struct source *source)
{
    end_processes((struct recorder *)source, false);
}

bool recorder_start(struct recorder *recorder, const struct record_options *options, int copy,
                    struct error *error)
{
    *recorder = (struct recorder){
        .source = {read_recording, close_recording, epoll_create1(EPOLL_CLOEXEC)},
        .options = *options,
        .timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC),
        .copy = copy,
    };
    int data[2];
    if (recorder->source.fd < 0 || recorder->timer < 0 || pipe2(data, O_CLOEXEC) != 0)
        return FAIL(error, "cannot start recording: %s", strerror(errno));
    fcntl(data[0], F_SETPIPE_SZ, (int)SOURCE_BLOCK * 8);
    recorder->data = source_from_fd(data[0]);
    epoll_ctl(recorder->source.fd, EPOLL_CTL_ADD, data[0],
              &(struct epoll_event){.events = EPOLLIN});
    epoll_ctl(recorder->source.fd, EPOLL_CTL_ADD, recorder->timer,
              &(struct epoll_event){.events = EPOLLIN});

    /* The terminal is the browser's, but a file or pipe on standard input is the command's. */
    struct arguments arguments = arguments_for(options);
    bool started = child_start(&recorder->perf, arguments.items,
                               isatty(STDIN_FILENO) ? -1 : STDIN_FILENO, data[1]);
    if (!started)
        perf_explain_missing(error, errno);
    close(data[1]);
    for (size_t i = 0; arguments.items[i]; i++)
        buffer_printf(&recorder->command_line, "%s%s", i ? " " : "", arguments.items[i]);
    ARRAY_FREE(arguments);
    return started;
}

void recorder_free(struct recorder *recorder)
{
    if (!recorder->source.read)
        return;
    end_processes(recorder, false);
    child_stop(&recorder->perf);
    if (recorder->data)
        recorder->data->close(recorder->data);
    close(recorder->source.fd);
    close(recorder->timer);
    buffer_free(&recorder->command_line);
    buffer_free(&recorder->output);
}
