#include "load/slice.h"

#include <errno.h>
#include <unistd.h>

#include "load/source.h"

enum {
    FIRST_LOOK = 8 * 1024
};

/* The whole lines among the `size` bytes at `offset`. They last until `scratch` changes. */
static bool read_lines(int fd, uint64_t offset, size_t size, struct buffer *scratch,
                       struct span *lines)
{
    scratch->length = 0;
    char *bytes = buffer_reserve(scratch, size);
    ssize_t got = 0;
    do
        got = pread(fd, bytes, size, (off_t)offset);
    while (got < 0 && errno == EINTR);
    *lines = (struct span){bytes, (size_t)MAX(got, 0)};
    lines->length = span_find_last_byte(*lines, '\n') + 1;
    return got == (ssize_t)size;
}

bool slice_extend(struct slice *slice, const struct format *format, size_t reach,
                  struct buffer *scratch)
{
    for (size_t size = MIN(FIRST_LOOK, reach);; size = MIN(size * 4, reach)) {
        struct span lines;
        if (!read_lines(slice->fd, slice->end, size, scratch, &lines))
            return false;
        struct span rest = lines;
        span_take_line(&rest); /* its start may be missing */
        while (rest.length) {
            size_t before = lines.length - rest.length;
            if (format->starts_sample(span_take_line(&rest))) {
                slice->end += before;
                return true;
            }
        }
        if (size == reach)
            return false;
    }
}

enum slice_result slice_feed(struct slice *slice, const struct format *format, void *reader,
                             struct buffer *scratch)
{
    for (uint64_t block = SOURCE_BLOCK; slice->start < slice->end;) {
        uint64_t size = MIN(block, slice->end - slice->start);
        struct span lines;
        if (!read_lines(slice->fd, slice->start, (size_t)size, scratch, &lines) ||
            (!lines.length && size < block))
            return SLICE_UNREADABLE;
        if (!format->feed(reader, lines))
            return SLICE_REFUSED;
        slice->start += lines.length;
        block = lines.length ? SOURCE_BLOCK : block * 2;
    }
    return SLICE_FED;
}
