#include "base/system/file_gap.h"

#include <unistd.h>

#include "base/macros.h"

/* On either side of what is needed. */
#define MARGIN ((size_t)256)

static struct span read_part(struct file_gap *gap, size_t from, size_t to)
{
    size_t size = to - from;
    if (pread(gap->fd, gap->start + from, size, (off_t)(gap->offset + from)) != (ssize_t)size) {
        memset(gap->start + from, 0, size);
        gap->failed = true;
    }
    return (struct span){gap->start + from, size};
}

/* One leap into the gap gets a window. A second, or a walk into it, gets it all. */
void file_gap_read(struct file_gap *gap, struct span needed)
{
    const char *end = MIN(needed.data + needed.length, gap->start + gap->size);
    if (needed.data >= end || (gap->window.length && needed.data >= gap->window.data &&
                               end <= gap->window.data + gap->window.length))
        return;
    ptrdiff_t leap = needed.data - gap->start;
    if (gap->window.length == 0 && leap > (ptrdiff_t)MARGIN) {
        gap->window = read_part(gap, (size_t)leap - MARGIN,
                                MIN((size_t)(end - gap->start) + MARGIN, gap->size));
    } else {
        read_part(gap, 0, gap->size);
        gap->size = 0;
    }
}
