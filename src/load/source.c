#include "load/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "formats/context.h"

enum {
    PIPE_SIZE = 1024 * 1024,
    PAUSE_MS = 2,
};

struct fd_source {
    struct source source;
    bool roomy_pipe; /* its writer can go on through a pause */
    bool drained;
    off_t size; /* at the start; 0 unless it is a regular file */
};

static off_t size_of(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

static enum source_state read_fd(struct source *source, struct buffer *out, struct error *error)
{
    /* perf writes 4 KiB at a time. Being woken for each would slow it, and triple our own work. */
    struct fd_source *own = (struct fd_source *)source;
    if (own->roomy_pipe && own->drained)
        poll(NULL, 0, PAUSE_MS);
    own->drained = false;

    /* Polling spares us O_NONBLOCK, which would stick to a standard input that others share. */
    struct pollfd readable = {.fd = source->fd, .events = POLLIN};
    if (poll(&readable, 1, 0) <= 0)
        return SOURCE_WAIT;
    ssize_t got = read(source->fd, buffer_reserve(out, SOURCE_BLOCK), SOURCE_BLOCK);
    if (got < 0 && (errno == EINTR || errno == EAGAIN))
        return SOURCE_WAIT;
    if (got < 0) {
        error_set(error, "cannot read: %s", strerror(errno));
        return SOURCE_FAILED;
    }
    out->length += (size_t)got;
    own->drained = (size_t)got < SOURCE_BLOCK;
    if (got > 0)
        return SOURCE_MORE;
    if (size_of(source->fd) >= own->size)
        return SOURCE_END;
    error_set(error, "it shrank while it was being read");
    return SOURCE_CUT;
}

static void close_fd(struct source *source)
{
    close(source->fd);
    free(source);
}

struct source *source_from_fd(int fd)
{
    struct fd_source *own = allocate(1, sizeof *own);
    own->source = (struct source){read_fd, close_fd, fd};
    own->size = size_of(fd);
    own->roomy_pipe = fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE) >= PIPE_SIZE;
    return &own->source;
}

void source_filter_init(struct source_filter *filter, struct source *inner, struct buffer *head)
{
    *filter = (struct source_filter){
        .source = {.close = source_filter_close, .fd = inner->fd},
        .inner = inner,
        .pending = *head,
    };
    *head = (struct buffer){0};
}

enum source_state source_filter_refill(struct source_filter *filter, struct error *error)
{
    buffer_splice(&filter->pending, 0, filter->used, SPAN(""));
    filter->used = 0;
    enum source_state state = filter->inner->read(filter->inner, &filter->pending, error);
    filter->source.fd = filter->inner->fd;
    return state;
}

void source_filter_skip_padding(struct source_filter *filter)
{
    while (filter->used < filter->pending.length && filter->pending.data[filter->used] == '\0')
        filter->used++;
}

enum source_state source_end_at_trailer(struct reader_context *context, const char *compression,
                                        struct error *error)
{
    if (context->options->strict) {
        error_set(error, "trailing bytes follow the %s data; without --strict they are ignored",
                  compression);
        return SOURCE_FAILED;
    }
    reader_warn(context, "ignored trailing bytes after the end of the %s data", compression);
    return SOURCE_END;
}

void source_filter_close(struct source *source)
{
    struct source_filter *filter = (struct source_filter *)source;
    filter->inner->close(filter->inner);
    buffer_free(&filter->pending);
    free(filter);
}
