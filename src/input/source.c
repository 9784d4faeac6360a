#include "input/source.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/memory.h"

static enum source_state read_fd(struct source *source, struct buffer *out, struct error *error)
{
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
    return got ? SOURCE_MORE : SOURCE_END;
}

static void close_fd(struct source *source)
{
    close(source->fd);
    free(source);
}

struct source *source_from_fd(int fd)
{
    struct source *source = allocate(1, sizeof *source);
    *source = (struct source){read_fd, close_fd, fd};
    return source;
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

void source_filter_close(struct source *source)
{
    struct source_filter *filter = (struct source_filter *)source;
    filter->inner->close(filter->inner);
    buffer_free(&filter->pending);
    free(filter);
}
