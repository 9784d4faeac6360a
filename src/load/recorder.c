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
#include "load/record_failure.h"
#include "load/relay.h"

enum {
    STOP_SECONDS = 3,
    OUTPUT_KEPT = 16 * 1024,
    LEAST_RECORDING = 64, /* perf writes a header even when it goes on to fail */
};

/* The command's own exit status is perf's too, so only perf's words tell that it failed. */
static bool has_failed(const struct recorder *recorder)
{
    struct span said = buffer_span(&recorder->output);
    bool finished = span_contains(said, "[ perf record:");
    return record_failure_is_commands(said) ||
           (!finished && !recorder->stopping && !child_succeeded(&recorder->perf));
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

    recorder->output.length = 0; /* it may hold the words of an earlier attempt */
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

static struct source *source_for(int fd)
{
#ifdef HAVE_ELFUTILS
    return source_relay(fd);
#else
    return source_from_fd(fd);
#endif
}

static void release_perf(struct recorder *recorder)
{
    child_stop(&recorder->perf);
    if (recorder->data)
        recorder->data->close(recorder->data);
    recorder->data = NULL;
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
    recorder->data = source_for(data[0]);
    if (!recorder->data)
        return FAIL(error, "cannot start recording: there is no thread to spare");
    epoll_ctl(recorder->source.fd, EPOLL_CTL_ADD, recorder->data->fd,
              &(struct epoll_event){.events = EPOLLIN});

    recorder->command_line.length = 0;
    for (size_t i = 0; arguments->items[i]; i++)
        buffer_printf(&recorder->command_line, "%s%s", i ? " " : "", arguments->items[i]);
    recorder->at_end = recorder->ended = !started;
    return started;
}

/* perf runs the command only once it has begun to write, so until then it can be run again. */
static enum source_state handle_failure(struct recorder *recorder, struct error *error)
{
    struct span said = buffer_span(&recorder->output);
    record_failure_explain(said, error);
    if (recorder->bytes > 0 || record_failure_is_commands(said) ||
        !record_plan_retreat(&recorder->plan, &recorder->options, said))
        return SOURCE_FAILED;
    release_perf(recorder);
    *error = (struct error){""};
    return start_perf(recorder, error) ? SOURCE_MORE : SOURCE_FAILED;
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
    return has_failed(recorder) ? handle_failure(recorder, error) : SOURCE_END;
}

static void close_recording(struct source *source)
{
    end_processes((struct recorder *)source, false);
}

bool recorder_start(struct recorder *recorder, const struct record_options *options, bool unwinds,
                    int copy, struct error *error)
{
    *recorder = (struct recorder){
        .source = {read_recording, close_recording, epoll_create1(EPOLL_CLOEXEC)},
        .options = *options,
        .timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC),
        .copy = copy,
    };
    if (recorder->source.fd < 0 || recorder->timer < 0)
        return FAIL(error, "cannot start recording: %s", strerror(errno));
    epoll_ctl(recorder->source.fd, EPOLL_CTL_ADD, recorder->timer,
              &(struct epoll_event){.events = EPOLLIN});
    record_plan_make(&recorder->plan, options, unwinds);
    return start_perf(recorder, error);
}

void recorder_free(struct recorder *recorder)
{
    if (!recorder->source.read)
        return;
    end_processes(recorder, false);
    release_perf(recorder);
    record_plan_free(&recorder->plan);
    close(recorder->source.fd);
    close(recorder->timer);
    buffer_free(&recorder->command_line);
    buffer_free(&recorder->output);
}
