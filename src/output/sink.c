#include "output/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/system/fatal.h"
#include "base/system/file.h"
#include "base/system/interrupt.h"
#include "base/text.h"

enum {
    FLUSH_SIZE = 64 * 1024,
};

static int open_temporary(struct sink *sink, mode_t mode)
{
    struct span target = buffer_span(&sink->target);
    buffer_set(&sink->temporary, span_head(target, target.length - span_basename(target).length));
    buffer_add(&sink->temporary, ".ncflame-XXXXXX");
    buffer_string(&sink->temporary);
    int fd = mkostemp(sink->temporary.data, O_CLOEXEC);
    if (fd < 0) {
        sink->temporary.length = 0;
        return fd;
    }
    fatal_set_temporary(sink->temporary.data);
    fchmod(fd, mode);
    return fd;
}

/* Profiling is often done under sudo, which must not take a user's file from them. */
static bool keep_owner(int fd, const struct stat *old)
{
    return fchown(fd, old->st_uid, old->st_gid) == 0 || fchown(fd, (uid_t)-1, old->st_gid) == 0;
}

static int open_path(struct sink *sink, const char *path)
{
    buffer_add(&sink->target, path);
    if (!span_starts(span_of(path), "/dev/fd/"))
        file_resolve_links(&sink->target);
    struct span target = buffer_span(&sink->target);
    /* These name a descriptor, and the shell may have opened it for appending. */
    if (span_starts(target, "/proc/") || span_starts(target, "/dev/fd/"))
        return open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);

    struct stat status;
    if (stat(path, &status) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        return errno == ENOENT ? open_temporary(sink, 0666 & ~mask) : -1;
    }
    if (!S_ISREG(status.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    int fd = access(path, W_OK) == 0 ? open_temporary(sink, status.st_mode & 0777) : -1;
    if (fd >= 0)
        keep_owner(fd, &status);
    return fd;
}

bool sink_is_standard(const char *path)
{
    return !path || span_is(span_of(path), "-") || span_is(span_of(path), "/dev/stdout");
}

bool sink_open(struct sink *sink, const char *path, struct error *error)
{
    bool standard = sink_is_standard(path);
    enum compression compression = standard ? COMPRESSION_NONE : compression_for_path(path);
    if (!compression_is_built_in(compression, error))
        return false;
    *sink = (struct sink){.standard = standard};
    buffer_add(&sink->name, standard ? "standard output" : path);
    sink->fd = standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3) : open_path(sink, path);
    if (sink->fd < 0) {
        sink->failure = errno;
        sink_close(sink, error);
        return false;
    }
    sink->terminal = isatty(sink->fd);
    sink->compressor = compressor_open(compression, false);
    return true;
}

/* The reader of a pipeline, such as head, may leave when it has enough. That needs no message. */
static void end_quietly(void)
{
    signal(SIGPIPE, SIG_DFL);
    raise(SIGPIPE);
}

static void flush(struct sink *sink, enum compressor_flush how)
{
    struct span rest = compressor_run(sink->compressor, buffer_span(&sink->pending), how);
    struct error unused;
    if (sink_ok(sink) && !progress_report(sink->progress, UNKNOWN_SHARE, &unused))
        sink->failure = ECANCELED;
    while (rest.length && sink_ok(sink)) {
        ssize_t written = write(sink->fd, rest.data, rest.length);
        if (written >= 0)
            rest = span_from(rest, (size_t)written);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = sink->fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            sink->failure = errno;
    }
    if (sink->standard && sink->failure == EPIPE)
        end_quietly();
    sink->pending.length = 0;
}

void sink_flush(struct sink *sink)
{
    flush(sink, FLUSH_READY);
}

void sink_write(struct sink *sink, struct span bytes)
{
    buffer_append(&sink->pending, bytes);
    if (sink->pending.length >= FLUSH_SIZE)
        sink_flush(sink);
}

void sink_printf(struct sink *sink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&sink->pending, format, arguments);
    va_end(arguments);
    sink_write(sink, SPAN(""));
}

void sink_line(struct sink *sink, struct span line)
{
    if (sink->terminal)
        text_append_safe(&sink->pending, line);
    else
        buffer_append(&sink->pending, line);
    sink_write(sink, SPAN("\n"));
}

bool sink_ok(const struct sink *sink)
{
    return !sink->failure && !interrupt_pending();
}

void sink_abandon(struct sink *sink)
{
    if (sink->fd >= 0)
        close(sink->fd);
    if (sink->temporary.length)
        unlink(buffer_string(&sink->temporary));
    fatal_set_temporary(NULL);
    buffer_free(&sink->name);
    buffer_free(&sink->target);
    buffer_free(&sink->temporary);
    buffer_free(&sink->pending);
    compressor_close(sink->compressor);
    sink->compressor = NULL;
    sink->fd = -1;
}

static bool set_old_aside(struct sink *sink)
{
    sink->old_is_stuck = sink->keeps_old && !file_set_aside(buffer_string(&sink->target));
    return !sink->old_is_stuck;
}

static void put_in_place(struct sink *sink)
{
    int fd = sink->fd;
    sink->fd = -1;
    /* A recording cannot be made again, so not even a power cut may leave half of it. */
    if (sink->keeps_old && fsync(fd) != 0 && errno != EINVAL)
        sink->failure = errno;
    if (close(fd) != 0 || sink->failure || !set_old_aside(sink) ||
        rename(buffer_string(&sink->temporary), buffer_string(&sink->target)) != 0)
        sink->failure = sink->failure ? sink->failure : errno;
    else
        sink->temporary.length = 0;
}

bool sink_close(struct sink *sink, struct error *error)
{
    flush(sink, FLUSH_END);
    bool complete = sink_ok(sink);
    if (complete && sink->temporary.length)
        put_in_place(sink);
    bool ok = complete && !sink->failure;
    if (sink->failure == ECANCELED)
        error_set(error, CANCELLED);
    else if (sink->old_is_stuck)
        file_fail_to_set_aside(buffer_string(&sink->name), sink->failure, error);
    else if (!ok)
        error_set(error, "cannot write %s: %s", buffer_string(&sink->name),
                  sink->failure ? file_write_failure(sink->failure) : "interrupted");
    sink_abandon(sink);
    return ok;
}
