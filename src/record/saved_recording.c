#include "record/saved_recording.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/system/descriptor.h"
#include "base/system/file.h"

bool saved_recording_init(struct saved_recording *saved, const char *path, struct error *error)
{
    *saved = (struct saved_recording){.path = path, .fd = -1};
    return !path ||
           (compression_is_built_in(compression_for_path(path), error) &&
            (file_can_write(path) || FAIL(error, "cannot write %s: %s", path, strerror(errno))));
}

bool saved_recording_would_replace(const struct saved_recording *saved)
{
    return saved->path && !saved->begun && file_would_be_replaced(saved->path);
}

void saved_recording_begin(struct saved_recording *saved)
{
    if (!saved->path || saved->begun)
        return;
    saved->begun = true;
    saved->old_is_stuck = !file_set_aside(saved->path);
    if (!saved->old_is_stuck)
        saved->fd = open(saved->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    saved->failure = saved->fd < 0 ? errno : 0;
    saved->compressor = compressor_open(compression_for_path(saved->path), true);
    saved_recording_write(saved, buffer_span(&saved->held));
    buffer_free(&saved->held);
}

void saved_recording_write(struct saved_recording *saved, struct span bytes)
{
    if (!saved->path || saved->failure)
        return;
    enum compressor_flush flush = saved->ended ? FLUSH_END : FLUSH_ALL;
    if (!saved->begun)
        buffer_append(&saved->held, bytes);
    else if (!write_all(saved->fd, compressor_run(saved->compressor, bytes, flush)))
        saved->failure = errno;
}

void saved_recording_end(struct saved_recording *saved)
{
    if (saved->ended)
        return;
    saved->ended = true;
    saved_recording_write(saved, SPAN(""));
}

bool saved_recording_close(struct saved_recording *saved, struct error *error)
{
    saved_recording_end(saved);
    compressor_close(saved->compressor);
    saved->compressor = NULL;
    buffer_free(&saved->held);
    if (saved->begun && saved->fd >= 0 && close(saved->fd) != 0 && !saved->failure)
        saved->failure = errno;
    if (saved->old_is_stuck)
        return file_fail_to_set_aside(saved->path, saved->failure, error);
    return !saved->failure || FAIL(error, "cannot write all of %s: %s", saved->path,
                                   file_write_failure(saved->failure));
}
