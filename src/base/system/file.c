#include "base/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <strings.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/memory.h"

#define MAX_LINKS 40

/* Most files of /proc fit, and some of them must be read in one call. */
#define LEAST_READ ((size_t)2048)

int file_open_regular(const char *path, struct stat *status)
{
    if (stat(path, status) != 0 || !S_ISREG(status->st_mode))
        return -1;
    /* It may have been replaced since. */
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 || (fstat(fd, status) == 0 && S_ISREG(status->st_mode)))
        return fd;
    close(fd);
    return -1;
}

void file_read_rest(int fd, struct buffer *out, size_t most)
{
    for (ssize_t got; most > 0; most -= (size_t)got) {
        char *end = buffer_reserve(out, LEAST_READ);
        got = read(fd, end, MIN(most, out->capacity - out->length - 1));
        if (got <= 0)
            return;
        out->length += (size_t)got;
    }
}

bool file_read(const char *path, struct buffer *out, size_t most)
{
    struct stat status;
    int fd = file_open_regular(path, &status);
    out->length = 0;
    if (fd < 0)
        return false;
    buffer_reserve(out, (size_t)MIN((uint64_t)status.st_size, most) + LEAST_READ);
    file_read_rest(fd, out, most);
    close(fd);
    return true;
}

void file_resolve_links(struct buffer *path)
{
    char link[PATH_MAX];
    for (int i = 0; i < MAX_LINKS && !span_starts(buffer_span(path), "/proc/"); i++) {
        ssize_t length = readlink(buffer_string(path), link, sizeof link);
        if (length <= 0)
            return;
        path->length = link[0] == '/' ? 0 : path->length - span_basename(buffer_span(path)).length;
        buffer_append(path, (struct span){link, (size_t)length});
    }
}

bool file_is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

int64_t file_birth(int folder, const char *path)
{
    struct statx status;
    if (statx(folder, path, AT_EMPTY_PATH, STATX_BTIME, &status) != 0 ||
        !(status.stx_mask & STATX_BTIME))
        return 0;
    return nanoseconds_of(
        (struct timespec){(time_t)status.stx_btime.tv_sec, (long)status.stx_btime.tv_nsec});
}

static struct buffer target_of(const char *path)
{
    struct buffer target = {0};
    buffer_add(&target, path);
    file_resolve_links(&target);
    return target;
}

static struct buffer folder_of(struct span path)
{
    struct buffer folder = {0};
    buffer_set(&folder, span_head(path, path.length - span_basename(path).length));
    buffer_add(&folder, ".");
    return folder;
}

static bool both_exist_as_one(struct buffer *a, struct buffer *b)
{
    struct stat status[2];
    return stat(buffer_string(a), &status[0]) == 0 && stat(buffer_string(b), &status[1]) == 0 &&
           file_is_same(&status[0], &status[1]);
}

bool file_is_same_path(const char *a, const char *b)
{
    struct buffer files[] = {target_of(a), target_of(b)};
    struct span paths[] = {buffer_span(&files[0]), buffer_span(&files[1])};
    struct buffer folders[] = {folder_of(paths[0]), folder_of(paths[1])};
    bool same_name = span_equal(span_basename(paths[0]), span_basename(paths[1]));
    bool same = both_exist_as_one(&files[0], &files[1]) ||
                (same_name && both_exist_as_one(&folders[0], &folders[1]));
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        buffer_free(&files[i]);
        buffer_free(&folders[i]);
    }
    return same;
}

bool file_can_write(const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    errno = exists ? EISDIR : errno;
    if (exists ? S_ISDIR(status.st_mode) : errno != ENOENT || !*path)
        return false;
    if (exists && !S_ISREG(status.st_mode))
        return access(path, W_OK) == 0;

    struct buffer target = target_of(path);
    struct buffer folder = folder_of(buffer_span(&target));
    bool writable = access(buffer_string(&folder), W_OK | X_OK) == 0;
    buffer_free(&target);
    buffer_free(&folder);
    return writable;
}

bool file_would_be_replaced(const char *path)
{
    struct stat status;
    struct buffer target = target_of(path);
    bool exists = lstat(buffer_string(&target), &status) == 0 && S_ISREG(status.st_mode);
    buffer_free(&target);
    return exists;
}

bool file_set_aside(const char *path)
{
    struct buffer target = target_of(path);
    struct buffer old = {0};
    buffer_printf(&old, "%s.old", buffer_string(&target));
    bool ok = !file_would_be_replaced(path) || rename(target.data, buffer_string(&old)) == 0;
    buffer_free(&target);
    buffer_free(&old);
    return ok;
}

bool file_fail_to_set_aside(const char *path, int reason, struct error *error)
{
    return FAIL(error, "cannot move %s to %s.old: %s; remove that, or choose another name", path,
                path, strerror(reason));
}

const char *file_write_failure(int reason)
{
    return reason == EPIPE ? "Broken pipe; its reader left before the end" : strerror(reason);
}

bool file_drop_ending(struct span *name, const char *ending)
{
    size_t length = strlen(ending);
    if (name->length < length ||
        strncasecmp(name->data + name->length - length, ending, length) != 0)
        return false;
    name->length -= length;
    return true;
}

bool file_is_kernel_report(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) == 0 &&
           (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC ||
            system.f_type == CGROUP_SUPER_MAGIC || system.f_type == CGROUP2_SUPER_MAGIC);
}
