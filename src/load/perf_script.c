#include "load/perf_script.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/system/child.h"
#include "base/system/descriptor.h"
#include "base/system/file.h"
#include "load/perf_program.h"
#include "load/perf_repair.h"

/* Far more than can be sent to a perf that stops at its options. */
#define MOST_KEPT ((size_t)4 * 1024 * 1024)

/*
 * perf reads a recording from a pipe only if it was written to one ("perf record -o -"). Such a
 * stream is passed on as it comes; any other that is not a plain, whole file is copied first.
 */
enum route {
    ROUTE_PATH,
    ROUTE_COPY,
    ROUTE_STREAM,
};

/* perf refuses options that it does not know, so it is asked for less and less. */
enum perf_age {
    PERF_RECENT,
    PERF_BEFORE_4_15, /* it cannot show losses */
    PERF_BEFORE_4_13, /* or add to its usual fields, which a recording may also lack */
};

struct perf_data {
    struct source_filter filter;
    const struct reader_context *context;
    enum route route;
    struct buffer path;
    int copy;   /* the scratch file of ROUTE_COPY */
    int feed;   /* perf's standard input under ROUTE_STREAM */
    int waiter; /* an epoll set of what ROUTE_STREAM waits for */
    struct child perf;
    struct source *text; /* perf's standard output */
    enum perf_age age;
    bool has_text;
    struct buffer sent; /* the start of a stream, in case perf must be run again */
    enum perf_file_state state;
};

void perf_explain_missing(struct error *error, int reason)
{
    if (reason != ENOENT) {
        error_set(error, "cannot run perf: %s", strerror(reason));
        return;
    }
    error_set(error, "perf is needed but is not on PATH; install it (Debian: linux-perf, Ubuntu: "
                     "linux-tools-generic), or open the output of 'perf script' instead");
}

static void close_fd(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static struct arguments arguments_for(struct perf_data *data, struct arena *texts)
{
    const struct read_options *options = data->context->options;
    struct arguments arguments = {0};

    arguments_add_option(&arguments, perf_program(texts), "script");
    arguments_add_option(&arguments, "-i", buffer_string(&data->path));
    arguments_add_option(&arguments, "--symfs", options->symbols.symfs);
    arguments_add_option(&arguments, "--kallsyms", options->symbols.kallsyms);
    if (options->inlining != INLINE_UNWOUND)
        ARRAY_PUSH(arguments, options->inlining == INLINE_ALWAYS ? "--inline" : "--no-inline");
    if (data->age == PERF_RECENT)
        ARRAY_PUSH(arguments, "--show-lost-events");
    if (data->age < PERF_BEFORE_4_13) {
        arguments_add_option(&arguments, "--show-switch-events", "--show-task-events");
        ARRAY_PUSH(arguments, "--header");
        /* Without the others, tracepoints have no stacks and no periods. */
        arguments_add_option(&arguments, "-F", "+pid,+ip,+sym,+dso,+period");
        arguments_add_option(&arguments, "--max-stack", "8192");
    }
    ARRAY_PUSH(arguments, NULL);
    return arguments;
}

/*
 * With "order = caller" in its configuration, perf prints each stack from the root, and no option
 * overrides that. Such a file is therefore hidden from it; others stay, as they may move its cache.
 */
static void hide_reversing_config(void)
{
    enum {
        MOST_CONFIG = 64 * 1024
    };
    struct buffer own = {0};
    struct buffer text = {0};
    buffer_printf(&own, "%.*s/.perfconfig", SPAN_ARGS(span_of(getenv("HOME"))));
    const char *files[][3] = {{"/etc/perfconfig", "PERF_CONFIG_NOSYSTEM", "1"},
                              {buffer_string(&own), "PERF_CONFIG_NOGLOBAL", "1"},
                              {getenv("PERF_CONFIG"), "PERF_CONFIG", "/dev/null"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i][0] && file_read(files[i][0], &text, MOST_CONFIG) &&
            span_contains(buffer_span(&text), "caller"))
            setenv(files[i][1], files[i][2], true);
    }
    buffer_free(&own);
    buffer_free(&text);
}

static void explain_missing(const struct perf_data *data, int reason, struct error *error)
{
    perf_explain_missing(error, reason);
    if (data->context->needs_perf)
        error_locate(error, "it holds %s", data->context->needs_perf);
}

static bool start_perf(struct perf_data *data, int input, struct error *error)
{
    int output[2];
    if (pipe2(output, O_CLOEXEC) != 0)
        return FAIL(error, "cannot make a pipe: %s", strerror(errno));
    hide_reversing_config();
    struct arena texts = {0};
    struct arguments arguments = arguments_for(data, &texts);
    bool started = child_start(&data->perf, arguments.items, input, output[1]);
    if (!started)
        explain_missing(data, errno, error);
    ARRAY_FREE(arguments);
    arena_free(&texts);
    close(output[1]);
    data->text = source_from_fd(output[0]);
    return started;
}

static bool start_stream(struct perf_data *data, struct error *error)
{
    int ends[2]; /* a socket, unlike a pipe, can be written without risking SIGPIPE */
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, "cannot make a pipe: %s", strerror(errno));
    data->feed = ends[0];
    bool started = start_perf(data, ends[1], error);
    close(ends[1]);
    return started;
}

static void stop_perf(struct perf_data *data)
{
    child_stop(&data->perf);
    if (data->text)
        data->text->close(data->text);
    data->text = NULL;
}

static enum source_state end_of_recording(const struct perf_data *data, struct error *error)
{
    if (data->state == PERF_FILE_UNFINISHED)
        error_set(error, "perf record was killed or is still running; end it with Ctrl-C");
    return data->state == PERF_FILE_WHOLE ? SOURCE_END : SOURCE_CUT;
}

static enum source_state copy_block(struct perf_data *data, struct error *error)
{
    if (data->copy < 0)
        data->copy = scratch_file();
    if (data->copy < 0 || !write_all(data->copy, source_filter_input(&data->filter))) {
        error_set(error, "cannot copy the recording to a temporary file for perf: %s; set TMPDIR",
                  strerror(errno));
        return SOURCE_FAILED;
    }
    data->filter.used = data->filter.pending.length;
    enum source_state state = source_filter_refill(&data->filter, error);
    if (state != SOURCE_END && state != SOURCE_CUT)
        return state;
    data->state = perf_file_check(data->copy);
    if (data->state != PERF_FILE_WHOLE && !perf_file_repair(data->copy))
        return end_of_recording(data, error);
    if (state == SOURCE_CUT)
        data->state = PERF_FILE_CUT;
    buffer_set(&data->path, SPAN("/dev/stdin"));
    data->route = ROUTE_PATH;
    return SOURCE_MORE;
}

/* Moves one block towards perf. */
static enum source_state feed_block(struct perf_data *data, struct error *error)
{
    struct span input = source_filter_input(&data->filter);
    if (input.length == 0) {
        enum source_state state = source_filter_refill(&data->filter, error);
        if (state != SOURCE_END && state != SOURCE_CUT)
            return state;
        if (state == SOURCE_CUT)
            data->state = PERF_FILE_CUT;
        close_fd(&data->feed);
        return SOURCE_MORE;
    }
    ssize_t sent = send(data->feed, input.data, input.length, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0 && !data->has_text && data->sent.length < MOST_KEPT)
        buffer_append(&data->sent, span_head(input, (size_t)sent));
    if (sent >= 0)
        data->filter.used += (size_t)sent;
    else if (errno == EAGAIN || errno == EINTR)
        return SOURCE_WAIT;
    else
        close_fd(&data->feed); /* perf has gone, and will say why */
    return SOURCE_MORE;
}

/* One descriptor that is readable when either perf's output or its input can move. */
static int wait_for_either(struct perf_data *data)
{
    close_fd(&data->waiter);
    data->waiter = epoll_create1(EPOLL_CLOEXEC);
    bool sending = source_filter_input(&data->filter).length > 0;
    epoll_ctl(data->waiter, EPOLL_CTL_ADD, data->text->fd,
              &(struct epoll_event){.events = EPOLLIN});
    epoll_ctl(data->waiter, EPOLL_CTL_ADD, sending ? data->feed : data->filter.inner->fd,
              &(struct epoll_event){.events = sending ? EPOLLOUT : EPOLLIN});
    return data->waiter;
}

static const char *remedy_for(struct span complaint)
{
    if (span_contains(complaint, "not owned by"))
        return "chown the file, or run ncflame as its owner";
    if (span_contains(complaint, "not found for kernel"))
        return "install the perf package for this kernel";
    return "record again, or run 'perf script' where it was recorded and open the text";
}

static void explain_failure(const struct perf_data *data, struct error *error)
{
    struct buffer said = {0};
    child_complaints(&data->perf, &said);
    if (said.length == 0 && WIFSIGNALED(data->perf.status))
        buffer_printf(&said, "killed by signal %d", WTERMSIG(data->perf.status));
    else if (said.length == 0)
        buffer_printf(&said, "exit status %d", WEXITSTATUS(data->perf.status));
    error_set(error, "perf script failed: %s; %s", buffer_string(&said),
              remedy_for(buffer_span(&said)));
    buffer_free(&said);
}

/* perf only mentions this, and succeeds. */
static bool found_stream_cut(const struct child *perf)
{
    struct buffer said = {0};
    child_complaints(perf, &said);
    bool cut = span_contains(buffer_span(&said), "unexpected end of event stream");
    buffer_free(&said);
    return cut;
}

static void start_over_with_less(struct perf_data *data)
{
    stop_perf(data);
    close_fd(&data->feed);
    buffer_splice(&data->filter.pending, 0, data->filter.used, buffer_span(&data->sent));
    data->filter.used = data->sent.length = 0;
    data->age++;
}

static enum source_state conclude(struct perf_data *data, struct error *error)
{
    child_ended(&data->perf, true);
    if (child_succeeded(&data->perf))
        return found_stream_cut(&data->perf) ? SOURCE_CUT : end_of_recording(data, error);
    if (!data->has_text && data->age < PERF_BEFORE_4_13 && data->sent.length < MOST_KEPT) {
        start_over_with_less(data);
        return SOURCE_MORE;
    }
    explain_failure(data, error);
    return data->has_text ? SOURCE_CUT : SOURCE_FAILED;
}

static enum source_state read_text(struct source *source, struct buffer *out, struct error *error)
{
    struct perf_data *data = (struct perf_data *)source;
    if (data->route == ROUTE_COPY)
        return copy_block(data, error);
    if (!data->text && !(data->route == ROUTE_STREAM ? start_stream(data, error)
                                                     : start_perf(data, data->copy, error)))
        return SOURCE_FAILED;

    enum source_state state = data->text->read(data->text, out, error);
    data->has_text = data->has_text || state == SOURCE_MORE;
    if (state == SOURCE_END)
        return conclude(data, error);
    if (state != SOURCE_FAILED && data->feed >= 0) {
        enum source_state fed = feed_block(data, error);
        state = fed == SOURCE_WAIT ? state : fed;
    }
    source->fd = state == SOURCE_WAIT && data->feed >= 0 ? wait_for_either(data) : data->text->fd;
    return state;
}

static void close_perf_data(struct source *source)
{
    struct perf_data *data = (struct perf_data *)source;
    stop_perf(data);
    close_fd(&data->copy);
    close_fd(&data->feed);
    close_fd(&data->waiter);
    buffer_free(&data->path);
    buffer_free(&data->sent);
    source_filter_close(source);
}

struct source *source_perf_data(struct source *inner, struct buffer *head,
                                const struct reader_context *context)
{
    const char *path = context->path;
    /* The magic is followed by the header's size, which is 16 only in a stream. */
    bool stream = head->length >= PERF_DATA_HEAD && head->data[8] == PERF_DATA_HEAD;
    struct perf_data *data = allocate(1, sizeof *data);
    source_filter_init(&data->filter, inner, head);
    data->filter.source.read = read_text;
    data->filter.source.close = close_perf_data;
    data->context = context;
    data->copy = data->feed = data->waiter = -1;
    if (stream)
        data->route = ROUTE_STREAM;
    else if (!path || perf_file_check(inner->fd) != PERF_FILE_WHOLE)
        data->route = ROUTE_COPY;
    buffer_add(&data->path, stream ? "-" : path);
    /* Given the header of a folder, perf wants the folder. */
    if (!stream && path && span_ends(span_of(path), "/data") &&
        !span_is(span_of(path), reader_input(context)->path))
        data->path.length -= strlen("/data");
    return &data->filter.source;
}
