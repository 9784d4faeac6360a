#include "load/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

/* Tidying waits until things have doubled, and grown by at least this much. */
enum {
    LEAST_SAMPLES_TIDIED = 16 * 1024,
    LEAST_BYTES_TIDIED = 1024 * 1024,
};

void loader_init(struct loader *loader, struct profile *profile, struct read_options options)
{
    *loader = (struct loader){.profile = profile, .options = options, .file = -1};
}

static void close_input(struct loader *loader)
{
    stream_close(&loader->stream);
    loader->reading = false;
    loader->file = -1;
}

void loader_free(struct loader *loader)
{
    close_input(loader);
    ARRAY_FREE(loader->items);
}

void loader_add(struct loader *loader, const char *path, enum side side)
{
    ARRAY_PUSH(loader->items, (struct load_item){.path = path, .side = side});
}

void loader_add_later(struct loader *loader, const char *path)
{
    ARRAY_PUSH(loader->items, (struct load_item){.path = path, .side = SIDE_BASE, .later = true});
}

void loader_add_recording(struct loader *loader, struct recorder *recorder, const char *saved_as)
{
    loader->recorder = recorder;
    ARRAY_PUSH(loader->items,
               (struct load_item){.path = saved_as ? saved_as : "perf record", .recorded = true});
}

static bool is_stdin(const char *path)
{
    return strcmp(path, "-") == 0;
}

static const char *display_name(const char *path)
{
    return is_stdin(path) ? "stdin" : path;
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
                        const char *shared_path)
{
    struct reader_context context = {
        .profile = loader->profile,
        .options = &loader->options,
        .input = profile_add_input(loader->profile, display_name(item.path), item.side),
    };
    reader_input(&context)->path = profile_keep(loader->profile, span_of(item.path));
    reader_input(&context)->added_later = item.later;
    if (item.recorded) {
        reader_input(&context)->command =
            profile_keep(loader->profile, buffer_span(&loader->recorder->command_line));
        loader->recorded_input = context.input;
    }
    stream_open(&loader->stream, source, shared_path, context);
    loader->reading = true;
}

static bool open_input(struct loader *loader, struct load_item item, struct error *error)
{
    if (item.recorded) {
        begin_input(loader, item, &loader->recorder->source, NULL);
        return true;
    }
    /* Without O_NONBLOCK, opening a named pipe would wait for its writer. */
    int fd = is_stdin(item.path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                                 : open(item.path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return fail_to_open(item.path, errno, error);
    if (S_ISDIR(status.st_mode)) {
        close(fd);
        return fail_to_open(item.path, EISDIR, error);
    }
    bool regular = S_ISREG(status.st_mode);
    /* Names of our own descriptors would mean something else to a child process. */
    bool shareable = regular && !is_stdin(item.path) && !span_starts(span_of(item.path), "/dev/") &&
                     !span_starts(span_of(item.path), "/proc/");
    begin_input(loader, item, source_from_fd(fd), shareable ? item.path : NULL);
    loader->file = regular ? fd : -1;
    loader->file_size = (uint64_t)status.st_size;
    return true;
}

enum load_state loader_step(struct loader *loader, struct error *error)
{
    if (!loader_busy(loader))
        return LOAD_DONE;
    enum load_state state = LOAD_FAILED;
    if (loader->reading || open_input(loader, loader->items.items[loader->next_item++], error)) {
        /* A window over a pipe without time stamps goes by when its lines arrive. */
        bool by_arrival = loader->options.window > 0 && loader->file < 0;
        loader->profile->arrival_time = by_arrival ? clock_ms() * 1000000 : 0;
        state = stream_step(&loader->stream, error);
    }
    if (state == LOAD_FAILED)
        loader->next_item = loader->items.count;
    if (state == LOAD_FAILED || state == LOAD_DONE) {
        close_input(loader);
        profile_seal_samples(loader->profile);
    }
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
    if (loader->options.window == 0 || loader->file >= 0)
        profile_warn(loader->profile, WARNING_INCOMPLETE,
                     "%s: loading was stopped, so samples are missing",
                     loader_progress(loader).name);
    if (loader->reading)
        stream_stop(&loader->stream);
    close_input(loader);
    loader->next_item = loader->items.count;
}

void loader_trim(struct loader *loader, bool now)
{
    struct profile *profile = loader->profile;
    size_t count = profile->samples.count + profile->held.count;
    if (loader->options.window == 0 ||
        (!now && count < 2 * loader->samples_kept + LEAST_SAMPLES_TIDIED))
        return;
    retention_trim(profile, llround(fmin(loader->options.window, 1e9) * 1e9));
    loader->samples_kept = profile->samples.count + profile->held.count;
}

bool loader_begin_remap(struct loader *loader, struct remap *remap)
{
    const struct stream *stream = &loader->stream;
    if (loader->options.window == 0 || !stream->reader || !stream->format->remap_ids ||
        profile_table_size(loader->profile) < 2 * loader->tables_kept + LEAST_BYTES_TIDIED)
        return false;
    loader_trim(loader, true);
    remap_begin(remap, loader->profile);
    stream->format->remap_ids(stream->reader, remap);
    loader->tables_kept = profile_table_size(loader->profile);
    return true;
}

struct load_progress loader_progress(const struct loader *loader)
{
    size_t item = loader->next_item - loader->reading;
    struct load_progress progress = {
        .name = display_name(loader->items.items[item].path),
        .bytes = loader->stream.bytes_read,
        .share = -1,
    };
    /* When perf reads the file, our own position in it says nothing. */
    if (loader->file >= 0 && loader->file == loader->stream.source->fd && loader->file_size)
        progress.share = (double)lseek(loader->file, 0, SEEK_CUR) / (double)loader->file_size;
    return progress;
}
