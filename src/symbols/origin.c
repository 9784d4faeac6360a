#include "symbols/origin.h"

#include <sys/utsname.h>

#include "base/system/clock.h"
#include "base/system/file.h"

#define MOST_NOTES ((size_t)64 * 1024)

static bool differs(const char *recorded, const char *own)
{
    return recorded && strcmp(recorded, own) != 0;
}

bool origin_may_be_here(const struct origin *origin)
{
    struct utsname own = {0};
    uname(&own);
    return !differs(origin->host, own.nodename) && !differs(origin->architecture, own.machine);
}

struct build_id running_kernel_id(void)
{
    struct buffer notes = {0};
    file_read("/sys/kernel/notes", &notes, MOST_NOTES);
    struct build_id id = build_id_in_notes(buffer_span(&notes));
    buffer_free(&notes);
    return id;
}

bool origin_has_this_kernel(const struct origin *origin)
{
    struct build_id running = running_kernel_id();
    if (origin->kernel.size && running.size)
        return build_id_equal(origin->kernel, running);
    struct utsname own = {0};
    uname(&own);
    return origin->release && !differs(origin->release, own.release) && origin_may_be_here(origin);
}

bool origin_is_since_boot(const struct origin *origin)
{
    return origin->ended == 0 ||
           origin->ended > clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME);
}

void origin_path(struct buffer *out, const struct origin *origin, struct span path)
{
    buffer_set(out, span_of(origin->options.symfs));
    buffer_append(out, path);
}
