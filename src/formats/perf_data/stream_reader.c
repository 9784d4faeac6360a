/* A recording that perf wrote to a pipe, in which records tell what a file has in its header. */
#include "base/system/clock.h"
#include "formats/format.h"
#include "formats/perf_data/delivery.h"
#include "formats/perf_data/intake.h"
#include "formats/perf_data/unmapped.h"

enum {
    RECORDS_PER_STEP = 2048,
    JIT_UPDATE_MS = 500,
};

struct perf_stream {
    struct session session;
    struct framing framing;
    int64_t next_jit_update;
    int64_t opened; /* on the clock of a live recording */
};

static void *open_reader(struct reader_context *context)
{
    struct perf_stream *stream = allocate(1, sizeof *stream);
    session_init(&stream->session, context, context->modified == 0);
    resaving_begin(&stream->session.resaving, context->saved);
    stream->framing.outer.to_skip = PERF_STREAM_HEADER_SIZE;
    stream->opened = clock_ns(CLOCK_MONOTONIC);
    return stream;
}

static bool feed(void *reader, struct span bytes)
{
    struct perf_stream *stream = reader;
    struct session *session = &stream->session;
    if (session->damaged)
        return true;
    if (session->stacks.sites.is_live && clock_ms() >= stream->next_jit_update) {
        session_update_jit(session);
        stream->next_jit_update = clock_ms() + JIT_UPDATE_MS;
    }
    if (session->context->options->window > 0)
        session_drop_unmapped(session);
    framing_make_room(&stream->framing);
    buffer_append(&stream->framing.outer.bytes, bytes);
    for (bool needs_more = false; !needs_more && !session->damaged;) {
        if (!intake_read(session, &stream->framing, 0, &needs_more) ||
            !delivery_run(session, SIZE_MAX))
            return false;
    }
    return true;
}

static enum step_result step(void *reader)
{
    struct perf_stream *stream = reader;
    struct session *session = &stream->session;
    session->context->cut |= framing_is_partial(&stream->framing);
    session->context->share = 1;
    if (!queue_has_due(&session->queue))
        queue_release_all(&session->queue);
    if (!delivery_run(session, RECORDS_PER_STEP))
        return STEP_FAILED;
    if (queue_has_due(&session->queue))
        return STEP_MORE;
    return delivery_finish(session) ? STEP_DONE : STEP_FAILED;
}

static bool catch_up(void *reader, int64_t time)
{
    struct session *session = &((struct perf_stream *)reader)->session;
    queue_release_until(&session->queue, (uint64_t)time);
    return delivery_run(session, SIZE_MAX);
}

static bool end_at(void *reader, int64_t time)
{
    struct perf_stream *stream = reader;
    stream->session.waits.started = stream->opened;
    stream->session.waits.stopped = time;
    return delivery_finish(&stream->session);
}

static const struct waits *waits(const void *reader)
{
    return &((const struct perf_stream *)reader)->session.waits;
}

static void remap_ids(void *reader, struct remap *remap)
{
    session_remap_ids(&((struct perf_stream *)reader)->session, remap);
}

static bool undecided(const void *reader)
{
    return !((const struct perf_stream *)reader)->session.has_samples;
}

static void close_reader(void *reader)
{
    struct perf_stream *stream = reader;
    if (stream->session.context->saved)
        dsos_keep_kernel_in_cache(&stream->session.dsos, stream->session.context);
    session_free(&stream->session);
    framing_free(&stream->framing);
    free(stream);
}

const struct format perf_stream_format = {
    .name = "perf",
    .reading = READS_CHUNKS,
    .open = open_reader,
    .feed = feed,
    .step = step,
    .remap_ids = remap_ids,
    .undecided = undecided,
    .catch_up = catch_up,
    .end_at = end_at,
    .waits = waits,
    .close = close_reader,
};
