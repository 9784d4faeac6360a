#include "record/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/system/thread.h"
#include "record/stream_editor.h"

#define PIPE_SIZE ((size_t)1024 * 1024)

/* With more than this waiting, perf must wait too; it counts what it then loses. */
#define MOST_WAITING ((size_t)32 * 1024 * 1024)

struct relay {
    struct source source; /* its descriptor is readable while something waits */
    int input;
    int closing; /* readable when the thread is to end */
    pthread_t thread;
    struct file_copies *copies;

    pthread_mutex_t lock; /* for the next four */
    pthread_cond_t emptied;
    struct buffer waiting;
    bool ended;
    bool closed;

    struct buffer taken; /* the reader's own */
    size_t used;
};

/* Leaves `bytes` to be emptied. False if the relay has been closed. */
static bool hand_over(struct relay *relay, struct buffer *bytes, bool ended)
{
    pthread_mutex_lock(&relay->lock);
    while (relay->waiting.length > MOST_WAITING && !relay->closed)
        pthread_cond_wait(&relay->emptied, &relay->lock);
    if (relay->waiting.length == 0) {
        struct buffer empty = relay->waiting;
        relay->waiting = *bytes;
        *bytes = empty;
        eventfd_write(relay->source.fd, 1);
    }
    buffer_append(&relay->waiting, buffer_span(bytes));
    relay->ended = ended;
    bool open = !relay->closed;
    pthread_mutex_unlock(&relay->lock);
    return open;
}

/* Waits for more. False at the end. */
static bool read_input(const struct relay *relay, struct buffer *out)
{
    struct pollfd waits[] = {{.fd = relay->input, .events = POLLIN},
                             {.fd = relay->closing, .events = POLLIN}};
    while (poll(waits, COUNT_OF(waits), -1) < 0 && errno == EINTR)
        continue;
    ssize_t got =
        waits[1].revents ? 0 : read(relay->input, buffer_reserve(out, PIPE_SIZE), PIPE_SIZE);
    out->length += (size_t)MAX(got, 0);
    return got > 0;
}

static void *run(void *argument)
{
    struct relay *relay = argument;
    struct buffer input = {0};
    struct buffer output = {0};
    struct stream_editor editor = {.copies = relay->copies};
    for (bool more = true; more; output.length = 0) {
        more = read_input(relay, &input);
        buffer_splice(&input, 0, stream_editor_run(&editor, buffer_span(&input), &output),
                      SPAN(""));
        if (!more && input.length)
            buffer_append(&output, buffer_span(&input));
        else if (!more)
            stream_editor_end(&editor, &output);
        if (output.length || !more)
            more = hand_over(relay, &output, !more) && more;
    }
    stream_editor_free(&editor);
    buffer_free(&input);
    buffer_free(&output);
    return NULL;
}

/* Exchanges the used buffer for the one that waits. Returns whether that is the last. */
static bool take_waiting(struct relay *relay)
{
    struct buffer empty = relay->taken;
    eventfd_t count = 0;
    empty.length = relay->used = 0;
    pthread_mutex_lock(&relay->lock);
    eventfd_read(relay->source.fd, &count);
    relay->taken = relay->waiting;
    relay->waiting = empty;
    bool ended = relay->ended;
    pthread_cond_signal(&relay->emptied);
    pthread_mutex_unlock(&relay->lock);
    return ended;
}

static enum source_state read_relay(struct source *source, struct buffer *out, struct error *error)
{
    (void)error;
    struct relay *relay = (struct relay *)source;
    bool ended = relay->used == relay->taken.length && take_waiting(relay);
    struct span block = span_head(span_from(buffer_span(&relay->taken), relay->used), SOURCE_BLOCK);
    if (block.length == 0)
        return ended ? SOURCE_END : SOURCE_WAIT;
    buffer_append(out, block);
    relay->used += block.length;
    return SOURCE_MORE;
}

static void free_relay(struct relay *relay)
{
    close(relay->source.fd);
    close(relay->input);
    close(relay->closing);
    buffer_free(&relay->waiting);
    buffer_free(&relay->taken);
    free(relay);
}

static void close_relay(struct source *source)
{
    struct relay *relay = (struct relay *)source;
    pthread_mutex_lock(&relay->lock);
    relay->closed = true;
    pthread_cond_signal(&relay->emptied);
    pthread_mutex_unlock(&relay->lock);
    eventfd_write(relay->closing, 1);
    pthread_join(relay->thread, NULL);
    free_relay(relay);
}

struct source *source_relay(int fd, struct file_copies *copies)
{
    struct relay *relay = allocate(1, sizeof *relay);
    *relay = (struct relay){
        .source = {read_relay, close_relay, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)},
        .input = fd,
        .copies = copies,
        .closing = eventfd(0, EFD_CLOEXEC),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .emptied = PTHREAD_COND_INITIALIZER,
    };
    fcntl(fd, F_SETPIPE_SZ, (int)PIPE_SIZE);
    if (relay->source.fd >= 0 && relay->closing >= 0 && thread_start(&relay->thread, run, relay))
        return &relay->source;
    free_relay(relay);
    return NULL;
}
