#include "load/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/clock.h"
#include "base/system/file.h"
#include "load/outcome.h"
#include "model/batch.h"
#include "model/retention.h"
#include "model/time_units.h"

/* Trimming waits until things have doubled, and grown by at least this much. */
enum {
    LEAST_SAMPLES_TRIMMED = 16 * 1024,
    LEAST_BYTES_TRIMMED = 1024 * 1024,
};

/* A pipe that ended sooner, such as `cat FILE | ncflame`, is easily run again. */
#define SLOW_PIPE_MS 5000

static bool is_stdin(const char *path)
{
    return strcmp(path, "-") == 0;
}

static const char *display_name(const char *path)
{
    return is_stdin(path) ? "stdin" : path;
}

void loader_init(struct loader *loader, struct read_options options)
{
    *loader = (struct loader){.options = options, .file = -1};
    builder_init(&loader->builder, options.keep);
}

/* Where the current input goes. */
static struct builder *target(struct loader *loader)
{
    return loader->staging ? loader->staging : &loader->builder;
}

static void begin_staging(struct loader *loader)
{
    loader->staging = allocate(1, sizeof *loader->staging);
    builder_init(loader->staging, loader->options.keep);
    loader->staging->frozen = true;
}

static void drop_staging(struct loader *loader)
{
    if (loader->staging)
        builder_free(loader->staging);
    free(loader->staging);
    loader->staging = NULL;
}

static uint32_t add_input(struct builder *builder, struct load_item item)
{
    uint32_t id = builder_add_input(builder, display_name(item.path), item.side);
    builder->profile.inputs.items[id].path = builder_keep(builder, span_of(item.path));
    builder->profile.inputs.items[id].added_later = item.later;
    builder->profile.inputs.items[id].pair = item.pair;
    return id;
}

/* Moves the staged input into the profile, whole or not at all. */
static bool commit_staging(struct loader *loader, struct error *error)
{
    struct load_item item = loader->items.items[loader->next_item - 1];
    struct batch batch;
    batch_pack(&batch, loader->staging, &(struct table_sizes){0});
    drop_staging(loader);
    bool fits = batch_fits(&batch, &loader->builder.profile);
    if (fits) {
        struct remap remap = {0};
        batch_unpack(&batch, &remap, &loader->builder, add_input(&loader->builder, item), 0);
        remap_free(&remap);
    }
    batch_free(&batch);
    return fits ||
           FAIL(error,
                "%s: with it the total weight passes the limit of 2^63, or the events that of %d",
                item.path, MAX_SERIES);
}

static void close_input(struct loader *loader)
{
    stream_close(&loader->stream);
    loader->reading = false;
    loader->file = -1;
}

void loader_close(struct loader *loader)
{
    close_input(loader);
    drop_staging(loader);
    loader->next_item = loader->items.count;
}

void loader_free(struct loader *loader)
{
    loader_close(loader);
    builder_free(&loader->builder);
    ARRAY_FREE(loader->items);
}

void loader_add(struct loader *loader, const char *path, enum side side)
{
    ARRAY_PUSH(loader->items, (struct load_item){.path = path, .side = side});
}

void loader_add_run(struct loader *loader, const char *path, enum side side, uint32_t pair)
{
    path = builder_keep(&loader->builder, span_of(path));
    ARRAY_PUSH(loader->items, (struct load_item){.path = path, .side = side, .pair = pair});
}

void loader_add_later(struct loader *loader, const char *path)
{
    ARRAY_PUSH(loader->items, (struct load_item){.path = path, .side = SIDE_BASE, .later = true});
}

void loader_add_recording(struct loader *loader, struct live_source *live)
{
    const char *saved_as = live->saved_as;
    loader->live = live;
    ARRAY_PUSH(loader->items,
               (struct load_item){.path = saved_as ? saved_as : "record", .recorded = true});
}

static bool fail_to_open(const char *path, int reason, struct error *error)
{
    const char *remedy = "check the name";
    if (reason == EACCES)
        remedy = "if it was recorded with sudo, chown it or run ncflame with sudo";
    else if (reason == EISDIR)
        remedy = "name a file inside it";
    return FAIL(error, "%s: %s; %s", display_name(path), strerror(reason), remedy);
}

static void begin_input(struct loader *loader, struct load_item item, struct source *source,
                        const char *shared_path, int64_t modified)
{
    if (item.later)
        begin_staging(loader);
    struct reader_context context = {
        .builder = target(loader),
        .options = &loader->options,
        .input = add_input(target(loader), item),
        .modified = modified,
        .saved = item.recorded && loader->live->saved_as ? &loader->live->unsaved : NULL,
        .copies = item.recorded ? loader->live->copies : NULL,
    };
    reader_recording(&context)->modified = modified;
    reader_input(&context)->symfs = loader->options.symbols.symfs;
    context.path = shared_path ? reader_keep(&context, span_of(shared_path)) : NULL;
    if (item.recorded)
        loader->recorded_input = context.input;
    stream_open(&loader->stream, source, context);
    loader->reading = true;
}

/* A folder from `perf record --threads` stands for its file "data", which `path` becomes. */
static int open_path(struct buffer *path, struct stat *status)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for its writer. */
    int fd = is_stdin(buffer_string(path))
                 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                 : open(buffer_string(path), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || fstat(fd, status) != 0)
        return -1;
    if (!S_ISDIR(status->st_mode))
        return fd;
    close(fd);
    buffer_add(path, "/data");
    fd = file_open_regular(buffer_string(path), status);
    errno = fd < 0 && errno == EACCES ? EACCES : EISDIR;
    return fd;
}

static bool open_input(struct loader *loader, struct load_item item, struct error *error)
{
    if (item.recorded) {
        begin_input(loader, item, &loader->live->source, NULL, 0);
        loader->live->update(loader->live, &loader->stream.context);
        return true;
    }
    struct buffer path = {0};
    struct stat status;
    buffer_add(&path, item.path);
    int fd = open_path(&path, &status);
    if (fd >= 0) {
        bool regular = S_ISREG(status.st_mode);
        /* Names of our own descriptors would mean something else to a child process. */
        bool shareable = regular && !is_stdin(item.path) &&
                         !span_starts(span_of(item.path), "/dev/") &&
                         !span_starts(span_of(item.path), "/proc/");
        begin_input(loader, item, source_from_fd(fd), shareable ? buffer_string(&path) : NULL,
                    regular ? nanoseconds_of(status.st_mtim) : 0);
        loader->file = regular ? fd : -1;
        if (!regular && !item.later)
            loader->piped = (struct piped_input){loader->stream.context.input, clock_ms(), 0};
        loader->file_size = (uint64_t)status.st_size;
    } else {
        fail_to_open(item.path, errno, error);
    }
    buffer_free(&path);
    return fd >= 0;
}

enum load_state loader_step(struct loader *loader, struct error *error)
{
    if (!loader_busy(loader))
        return LOAD_DONE;
    enum load_state state = LOAD_FAILED;
    if (loader->reading || open_input(loader, loader->items.items[loader->next_item++], error)) {
        /* A window over a pipe without time stamps goes by when its lines arrive. */
        bool by_arrival = loader->options.window > 0 && loader->file < 0;
        target(loader)->arrival_time = by_arrival ? clock_ms() * 1000000 : 0;
        state = stream_step(&loader->stream, error);
        if (loader_is_recording(loader)) {
            loader->has_recorded |= outcome_has_samples(&loader->stream.context);
            loader->live->update(loader->live, &loader->stream.context);
            /* The clock may be set meanwhile, as on a board that has no battery. */
            reader_recording(&loader->stream.context)->clock = clock_reading_now();
        }
    }
    if (state == LOAD_DONE && !loader->staging &&
        loader->stream.context.input == loader->piped.input)
        loader->piped.ended = clock_ms();
    if (state == LOAD_DONE)
        close_input(loader);
    if (state == LOAD_DONE && loader->staging && !commit_staging(loader, error))
        state = LOAD_FAILED;
    if (state == LOAD_DONE && !time_units_reconcile(&loader->builder, error))
        state = LOAD_FAILED;
    if (state == LOAD_FAILED)
        loader_close(loader);
    if (!loader_busy(loader))
        builder_seal(&loader->builder);
    return state == LOAD_DONE && loader_busy(loader) ? LOAD_MORE : state;
}

int loader_fd(const struct loader *loader)
{
    return loader->reading ? stream_fd(&loader->stream) : -1;
}

void loader_stop(struct loader *loader)
{
    if (!loader_busy(loader))
        return;
    /* A pipe that is watched through a window has no other end. */
    bool early = loader->options.window == 0 || loader->file >= 0;
    bool unopened_base = !loader->reading && loader->items.items[loader->next_item].later;
    struct profile *profile = &target(loader)->profile;
    if (early && !unopened_base)
        warnings_add(&profile->warnings, (uint32_t)profile->inputs.count - 1, WARNING_INCOMPLETE,
                     "%s: loading was stopped, so samples are missing",
                     loader_progress(loader).name);
    if (loader->reading)
        stream_stop(&loader->stream);
    close_input(loader);
    if (loader->staging && builder_has_samples(loader->staging))
        commit_staging(loader, &(struct error){""});
    time_units_reconcile(&loader->builder, &(struct error){""});
    loader_close(loader);
}

void loader_warn_of_recording(struct loader *loader, enum warning_kind kind, const char *text)
{
    warnings_add(&loader->builder.profile.warnings, loader->recorded_input, kind, "%s", text);
}

/* Whether an input has samples, and is not a comparison in itself. */
static bool can_save(const struct builder *builder, uint32_t input)
{
    const struct profile *profile = &builder->profile;
    bool any = false;
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = &profile->series.items[i];
        if (series->input == input && series->side != profile->inputs.items[input].side)
            return false;
        any = any || (series->input == input && (series->weight || builder->held.count));
    }
    return any;
}

uint32_t loader_unsaved_input(const struct loader *loader)
{
    if (loader->live)
        return !loader->live->is_saving(loader->live) && loader_has_samples(loader)
                   ? loader->recorded_input
                   : NO_ID;
    struct piped_input pipe = loader->piped;
    bool is_live = pipe.opened && (!pipe.ended || pipe.ended - pipe.opened >= SLOW_PIPE_MS);
    return is_live && can_save(&loader->builder, pipe.input) ? pipe.input : NO_ID;
}

static size_t count_samples(const struct builder *builder)
{
    return builder->profile.samples.count + builder->held.count;
}

void loader_trim(struct loader *loader, bool now)
{
    struct builder *builder = target(loader);
    if (loader->options.window == 0 ||
        (!now && count_samples(builder) < 2 * loader->samples_kept + LEAST_SAMPLES_TRIMMED))
        return;
    retention_trim(builder, llround(fmin(loader->options.window, 1e9) * 1e9));
    loader->samples_kept = count_samples(builder);
}

void loader_compact(struct loader *loader)
{
    const struct stream *stream = &loader->stream;
    struct builder *builder = target(loader);
    if (loader->options.window == 0 || !stream->reader || !stream->format->remap_ids ||
        profile_table_size(&builder->profile) < 2 * loader->tables_kept + LEAST_BYTES_TRIMMED)
        return;
    loader_trim(loader, true);
    retention_compact(builder, stream->format->remap_ids, stream->reader);
    loader->tables_kept = profile_table_size(&builder->profile);
}

static bool is_followed(const struct loader *loader)
{
    return loader_is_recording(loader) && loader->stream.reader && loader->stream.format->waits;
}

bool loader_catch_up(struct loader *loader, int64_t time, struct error *error)
{
    const struct stream *stream = &loader->stream;
    return !is_followed(loader) || stream->format->catch_up(stream->reader, time) ||
           FAIL(error, "%s", stream->context.error.text);
}

bool loader_end_at(struct loader *loader, int64_t time, struct error *error)
{
    const struct stream *stream = &loader->stream;
    return !is_followed(loader) || stream->format->end_at(stream->reader, time) ||
           FAIL(error, "%s", stream->context.error.text);
}

const struct waits *loader_waits(const struct loader *loader)
{
    return is_followed(loader) ? loader->stream.format->waits(loader->stream.reader) : NULL;
}

struct load_progress loader_progress(const struct loader *loader)
{
    size_t item = loader->next_item - loader->reading;
    struct load_progress progress = {
        .name = display_name(loader->items.items[item].path),
        .bytes = loader->stream.bytes_read,
        .share = -1,
    };
    const struct stream *stream = &loader->stream;
    double fed =
        stream->format && format_is_binary(stream->format) ? stream->format->feed_share : 1;
    /* When perf reads the file, our own position in it says nothing. */
    if (stream->stepping)
        progress.share = stream->context.share;
    else if (loader->file >= 0 && loader->file == stream->source->fd && loader->file_size &&
             fed > 0)
        progress.share = fed * (double)lseek(loader->file, 0, SEEK_CUR) / (double)loader->file_size;
    return progress;
}
