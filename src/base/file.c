#include "base/file.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "base/memory.h"

#define MAX_LINKS 40
#define READ_BLOCK ((size_t)64 * 1024)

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
        got = read(fd, buffer_reserve(out, READ_BLOCK), MIN(most, READ_BLOCK));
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
