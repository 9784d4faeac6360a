#include "symbols/build_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/child.h"

/* False if there is no home to keep it in. */
static bool set_own_root(struct buffer *out)
{
    const char *chosen = getenv("PERF_BUILDID_DIR");
    const char *home = getenv("HOME");
    buffer_set(out, span_of(chosen ? chosen : home));
    bool found = out->length > 0;
    buffer_add(out, chosen ? "" : "/.debug");
    return found;
}

bool build_cache_next(struct buffer *out, const struct origin *origin, struct build_id id,
                      const char *entry, unsigned *next)
{
    /* Each of two caches may link to a folder or, before perf 4.8, to the file itself. */
    for (unsigned place; id.size && (place = (*next)++) < 4;) {
        if (place < 2 ? !set_own_root(out) : !origin->options.symfs)
            continue;
        if (place >= 2)
            origin_path(out, origin, SPAN("/.debug"));
        buffer_add(out, "/.build-id/");
        build_id_append(out, id, true);
        if (place % 2 == 0)
            buffer_printf(out, "/%s", entry);
        return true;
    }
    return false;
}

/* Makes the folders above `path`. They are private, as kallsyms tells the kernel's addresses. */
static void make_folders(struct buffer *path)
{
    buffer_string(path);
    for (char *slash = path->data; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path->data, 0700);
        *slash = '/';
    }
}

static bool write_entry(struct buffer *path, struct span content)
{
    struct buffer temporary = {0};
    make_folders(path);
    buffer_printf(&temporary, "%s.XXXXXX", buffer_string(path));
    buffer_string(&temporary);
    int fd = mkostemp(temporary.data, O_CLOEXEC);
    bool written = fd >= 0 && write_all(fd, content);
    written = fd >= 0 && close(fd) == 0 && written && rename(temporary.data, path->data) == 0;
    int reason = errno;
    if (fd >= 0 && !written)
        unlink(temporary.data);
    buffer_free(&temporary);
    errno = reason;
    return written;
}

bool build_cache_add(struct span path, struct build_id id, const char *entry, struct span content)
{
    struct buffer link = {0};
    struct buffer target = {0};
    struct buffer file = {0};
    bool kept = set_own_root(&link);
    errno = ENOENT;
    buffer_set(&file, buffer_span(&link));
    buffer_add(&link, "/.build-id/");
    build_id_append(&link, id, true);

    /* Its folder is named after the path, and the link leads there from the id. */
    span_drop_prefix(&path, "/");
    buffer_printf(&target, "../../%.*s/",
                  SPAN_ARGS(span_contains(path, "..") ? SPAN("other") : path));
    build_id_append(&target, id, false);
    if (kept && access(buffer_string(&link), F_OK) != 0) {
        buffer_printf(&file, "%s/", buffer_string(&target) + strlen("../.."));
        make_folders(&file);
        make_folders(&link);
        unlink(link.data); /* one that leads nowhere */
        kept = symlink(target.data, link.data) == 0;
    }
    buffer_printf(&link, "/%s", entry);
    kept = kept && (access(buffer_string(&link), F_OK) == 0 || write_entry(&link, content));

    buffer_free(&link);
    buffer_free(&target);
    buffer_free(&file);
    return kept;
}
