#include "symbols/build_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/descriptor.h"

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

bool build_cache_open(struct elf_file *file, const struct origin *origin, struct build_id id,
                      const char *entry)
{
    struct buffer path = {0};
    *file = (struct elf_file){0};
    for (unsigned next = 0; !file->elf && build_cache_next(&path, origin, id, entry, &next);) {
        if (elf_file_open(file, buffer_string(&path)) && !elf_file_has_id(file, id))
            elf_file_close(file);
    }
    buffer_free(&path);
    return file->elf != NULL;
}

bool build_cache_has_date(const struct elf_file *file)
{
    struct buffer folder = {0};
    buffer_set(&folder, buffer_span(&file->path));
    folder.length -= span_basename(buffer_span(&folder)).length;
    bool dated =
        nanoseconds_of(file->status.st_mtim) < file_birth(AT_FDCWD, buffer_string(&folder));
    buffer_free(&folder);
    return dated;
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

/* Sets `out` to the path of an entry, and makes the folder for it. */
static bool prepare_entry(struct buffer *out, struct span path, struct build_id id,
                          const char *entry)
{
    struct buffer target = {0};
    struct buffer folder = {0};
    bool made = set_own_root(out);
    errno = ENOENT;
    buffer_set(&folder, buffer_span(out));
    buffer_add(out, "/.build-id/");
    build_id_append(out, id, true);

    /* Its folder is named after the path, and the link leads there from the id. */
    span_drop_prefix(&path, "/");
    buffer_printf(&target, "../../%.*s/",
                  SPAN_ARGS(span_contains(path, "..") ? SPAN("other") : path));
    build_id_append(&target, id, false);
    if (made && access(buffer_string(out), F_OK) != 0) {
        buffer_printf(&folder, "%s/", buffer_string(&target) + strlen("../.."));
        make_folders(&folder);
        make_folders(out);
        unlink(out->data); /* one that leads nowhere */
        made = symlink(target.data, out->data) == 0;
    }
    buffer_printf(out, "/%s", entry);
    buffer_free(&target);
    buffer_free(&folder);
    return made;
}

/* Writes `file`, or if that is NULL `text`, so that the entry appears whole or not at all. */
static bool write_entry(struct buffer *path, const struct elf_file *file, struct span text)
{
    struct buffer temporary = {0};
    buffer_printf(&temporary, "%s.XXXXXX", buffer_string(path));
    buffer_string(&temporary);
    int fd = mkostemp(temporary.data, O_CLOEXEC);
    bool written = fd >= 0 && (file ? elf_file_copy(file, fd) : write_all(fd, text));
    written = fd >= 0 && close(fd) == 0 && written && rename(temporary.data, path->data) == 0;
    int reason = errno;
    if (fd >= 0 && !written)
        unlink(temporary.data);
    buffer_free(&temporary);
    errno = reason;
    return written;
}

/* perf makes hard links, which change with the program. A smaller file may be a stripped one. */
static bool is_sound_copy(const char *path, struct build_id id, const struct elf_file *file)
{
    struct elf_file entry;
    bool sound = elf_file_open(&entry, path) && entry.status.st_nlink == 1 &&
                 elf_file_bytes(&entry).length >= elf_file_bytes(file).length &&
                 elf_file_has_id(&entry, id);
    elf_file_close(&entry);
    return sound;
}

bool build_cache_add_file(struct span path, struct build_id id, const char *entry,
                          const struct elf_file *file)
{
    struct buffer place = {0};
    bool kept =
        prepare_entry(&place, path, id, entry) &&
        (is_sound_copy(buffer_string(&place), id, file) || write_entry(&place, file, SPAN("")));
    buffer_free(&place);
    return kept;
}

bool build_cache_set_text(struct span path, struct build_id id, const char *entry, struct span text)
{
    struct buffer place = {0};
    bool kept = prepare_entry(&place, path, id, entry) && write_entry(&place, NULL, text);
    buffer_free(&place);
    return kept;
}
