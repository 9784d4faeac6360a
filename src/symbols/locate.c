#include "symbols/locate.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "symbols/build_cache.h"

#define DEBUG_FOLDER "/usr/lib/debug"

static bool open_with_id(struct elf_file *file, const char *path, struct build_id id)
{
    if (elf_file_open(file, path) && !build_id_equal(file->id, id))
        elf_file_close(file);
    return file->elf != NULL;
}

/* Programs */

bool mapped_file_has_inode(const struct mapped_file *mapped, const struct elf_file *file)
{
    /* Overlay file systems put bits of their own in the upper half. */
    return (uint32_t)file->status.st_ino == (uint32_t)mapped->inode &&
           (!file->generation || !mapped->generation || file->generation == mapped->generation);
}

int64_t mapped_file_modified(const struct mapped_file *mapped)
{
    struct stat status;
    return stat(mapped->path, &status) == 0 && (uint32_t)status.st_ino == (uint32_t)mapped->inode
               ? nanoseconds_of(status.st_mtim)
               : 0;
}

static enum module_state judge(const struct elf_file *file, const struct mapped_file *mapped,
                               const struct origin *origin)
{
    if (mapped->id.size)
        return elf_file_has_id(file, mapped->id) ? MODULE_FOUND : MODULE_DIFFERENT;
    if (origin->options.symfs)
        return MODULE_FOUND; /* the user vouches for it */
    if (!origin_may_be_here(origin) && !mapped->inode)
        return MODULE_DOUBTFUL;
    if (mapped->inode && !mapped_file_has_inode(mapped, file))
        return MODULE_DOUBTFUL;
    if (mapped->modified && mapped->modified != nanoseconds_of(file->status.st_mtim))
        return MODULE_DOUBTFUL;
    /* A package's files keep their old times of modification, but not those of change. */
    int64_t changed = nanoseconds_of(mapped->inode ? file->status.st_mtim : file->status.st_ctim);
    return origin->ended && changed > origin->ended ? MODULE_DOUBTFUL : MODULE_FOUND;
}

/* Sets `out` to a place where the file may be. False if that place does not apply. */
static bool place_of(struct buffer *out, unsigned place, const struct mapped_file *mapped,
                     const struct origin *origin)
{
    struct span path = span_of(mapped->path);
    span_drop_suffix(&path, " (deleted)");
    bool verifiable = mapped->id.size || (mapped->inode && !origin->options.symfs);
    out->length = 0;
    if (place == 0)
        origin_path(out, origin, path);
    else if (place == 1 && mapped->id.size && origin->options.symfs)
        buffer_printf(out, "%s/%.*s", origin->options.symfs, SPAN_ARGS(span_basename(path)));
    else if (place == 2 && mapped->id.size && origin->options.symfs)
        buffer_append(out, path);
    else if (place == 3 && verifiable) /* in a container */
        buffer_printf(out, "/proc/%" PRId32 "/root%.*s", mapped->pid, SPAN_ARGS(path));
    else if (place == 4 && verifiable) /* deleted, but still running */
        buffer_printf(out, "/proc/%" PRId32 "/exe", mapped->pid);
    return out->length > 0;
}

static bool open_copy(struct elf_file *file, struct build_id id, const struct origin *origin)
{
    int fd = file_copies_open(origin->copies, id);
    if (fd < 0)
        return false;
    elf_file_open_fd(file, fd);
    close(fd);
    return file->elf != NULL;
}

enum module_state locate_program(struct elf_file *file, const struct mapped_file *mapped,
                                 const struct origin *origin)
{
    enum {
        PLACES = 5
    };
    enum module_state state = MODULE_MISSING;
    struct buffer path = {0};
    *file = (struct elf_file){0};
    if (mapped->was_replaced)
        return MODULE_DIFFERENT;
    for (unsigned place = 0; place < PLACES && !file->elf; place++) {
        if (!place_of(&path, place, mapped, origin) || !elf_file_open(file, buffer_string(&path)))
            continue;
        enum module_state verdict = judge(file, mapped, origin);
        state = place == 0 ? verdict : state;
        if (verdict != MODULE_FOUND)
            elf_file_close(file);
    }
    buffer_free(&path);
    if (file->elf || open_copy(file, mapped->id, origin))
        return MODULE_FOUND;
    if (!build_cache_open(file, origin, mapped->id, "elf"))
        return state;
    file->is_undated = state == MODULE_DIFFERENT && !build_cache_has_date(file);
    return MODULE_FOUND;
}

enum module_state locate_vdso(struct elf_file *file, struct build_id id, bool is_64_bit,
                              const struct origin *origin)
{
    if (is_64_bit && elf_file_open_vdso(file) &&
        (id.size ? build_id_equal(file->id, id) : origin_has_this_kernel(origin)))
        return MODULE_FOUND;
    elf_file_close(file);
    return is_64_bit && build_cache_open(file, origin, id, "vdso") ? MODULE_FOUND : MODULE_MISSING;
}

/* Debug files */

bool locate_by_id(struct elf_file *file, struct build_id id, const char *path,
                  const struct origin *origin)
{
    const char *roots[] = {origin->options.symfs, ""};
    struct buffer place = {0};
    *file = (struct elf_file){0};
    for (size_t i = 0; i < COUNT_OF(roots) && id.size && !file->elf; i++) {
        if (!roots[i])
            continue;
        buffer_set(&place, span_of(roots[i]));
        buffer_add(&place, DEBUG_FOLDER "/.build-id/");
        build_id_append(&place, id, true);
        buffer_add(&place, ".debug");
        if (open_with_id(file, buffer_string(&place), id) || !path)
            continue;
        buffer_set(&place, span_of(roots[i]));
        buffer_add(&place, path);
        open_with_id(file, buffer_string(&place), id);
    }
    buffer_free(&place);
    return file->elf != NULL;
}

static bool open_linked(struct elf_file *file, struct linked_file link, struct buffer *path)
{
    if (elf_file_open(file, buffer_string(path)) && !link.matches(file, link.id))
        elf_file_close(file);
    return file->elf != NULL;
}

static bool open_beside(struct elf_file *file, struct linked_file link, struct buffer *neighbour)
{
    file_resolve_links(neighbour);
    neighbour->length -= span_basename(buffer_span(neighbour)).length;
    buffer_append(neighbour, link.path);
    return open_linked(file, link, neighbour);
}

bool locate_linked_file(struct elf_file *file, struct linked_file link, const struct elf_file *from,
                        const char *program, const struct origin *origin)
{
    if (locate_by_id(file, link.id, NULL, origin) && link.matches(file, link.id))
        return true;
    elf_file_close(file);
    struct buffer first = {0};
    struct buffer second = {0};
    if (span_starts(link.path, "/")) {
        origin_path(&first, origin, link.path);
        buffer_set(&second, link.path);
        if (!open_linked(file, link, &first))
            open_linked(file, link, &second);
    } else {
        buffer_set(&first, buffer_span(&from->path));
        origin_path(&second, origin, span_of(program)); /* as `from` may be a cached copy */
        if (!open_beside(file, link, &first))
            open_beside(file, link, &second);
    }
    buffer_free(&first);
    buffer_free(&second);
    return file->elf != NULL;
}

static bool belongs_to(const struct elf_file *file, const struct elf_file *program,
                       uint32_t checksum)
{
    if (file_is_same(&file->status, &program->status))
        return false; /* the link may have the program's own name */
    if (program->id.size)
        return build_id_equal(file->id, program->id);
    struct span bytes = elf_file_bytes(file);
    return crc32_z(0, (const Bytef *)bytes.data, bytes.length) == checksum;
}

static bool follow_debug_link(struct elf_file *file, const struct elf_file *program,
                              struct span path, const struct origin *origin)
{
    static const struct {
        const char *before;
        const char *after;
    } folders[] = {{"", ""}, {"", ".debug/"}, {DEBUG_FOLDER, ""}};

    GElf_Word checksum = 0;
    const char *name = dwelf_elf_gnu_debuglink(program->elf, &checksum);
    struct span folder = span_head(path, path.length - span_basename(path).length);
    struct buffer place = {0};
    for (size_t i = 0; name && i < COUNT_OF(folders) && !file->elf; i++) {
        origin_path(&place, origin, span_of(folders[i].before));
        buffer_printf(&place, "%.*s%s%s", SPAN_ARGS(folder), folders[i].after, name);
        if (elf_file_open(file, buffer_string(&place)) && !belongs_to(file, program, checksum))
            elf_file_close(file);
    }
    buffer_free(&place);
    return file->elf != NULL;
}

bool locate_debug_file(struct elf_file *file, const struct elf_file *program, const char *path,
                       const struct origin *origin)
{
    return locate_by_id(file, program->id, NULL, origin) ||
           follow_debug_link(file, program, span_of(path), origin) ||
           build_cache_open(file, origin, program->id, "debug");
}
