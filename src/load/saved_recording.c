#include "load/saved_recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"

static struct buffer target_of(const char *path)
{
    struct buffer target = {0};
    buffer_add(&target, path);
    file_resolve_links(&target);
    return target;
}

/* On failure errno tells why. */
static bool can_make(const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    errno = exists ? EISDIR : errno;
    if (exists ? S_ISDIR(status.st_mode) : errno != ENOENT || !*path)
        return false;
    if (exists && !S_ISREG(status.st_mode))
        return access(path, W_OK) == 0;

    struct buffer folder = target_of(path);
    folder.length -= span_basename(buffer_span(&folder)).length;
    buffer_add(&folder, ".");
    bool writable = access(buffer_string(&folder), W_OK | X_OK) == 0;
    buffer_free(&folder);
    return writable;
}

bool saved_recording_init(struct saved_recording *saved, const char *path, struct error *error)
{
    *saved = (struct saved_recording){.path = path, .fd = -1};
    return !path || can_make(path) || FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

bool saved_recording_would_replace(const struct saved_recording *saved)
{
    if (!saved->path || saved->begun)
        return false;
    struct stat status;
    struct buffer target = target_of(saved->path);
    bool exists = lstat(target.data, &status) == 0 && S_ISREG(status.st_mode);
    buffer_free(&target);
    return exists;
}

void saved_recording_begin(struct saved_recording *saved)
{
    if (!saved->path || saved->begun)
        return;
    bool in_the_way = saved_recording_would_replace(saved);
    saved->begun = true;

    struct buffer target = target_of(saved->path);
    struct buffer old = {0};
    buffer_printf(&old, "%s.old", buffer_string(&target));
    if (!in_the_way || rename(target.data, buffer_string(&old)) == 0)
        saved->fd = open(saved->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    saved->failure = saved->fd < 0 ? errno : 0;
    saved_recording_write(saved, buffer_span(&saved->held));
    buffer_free(&saved->held);
    buffer_free(&target);
    buffer_free(&old);
}

void saved_recording_write(struct saved_recording *saved, struct span bytes)
{
    if (!saved->path || saved->failure)
        return;
    if (!saved->begun)
        buffer_append(&saved->held, bytes);
    else if (!write_all(saved->fd, bytes))
        saved->failure = errno;
}

bool saved_recording_close(struct saved_recording *saved, struct error *error)
{
    buffer_free(&saved->held);
    if (saved->begun && saved->fd >= 0 && close(saved->fd) != 0 && !saved->failure)
        saved->failure = errno;
    return !saved->failure ||
           FAIL(error, "cannot write all of %s: %s", saved->path, strerror(saved->failure));
}
