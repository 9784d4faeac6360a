#include "formats/perf_data/replacement.h"

#include <fcntl.h>

#include "base/memory.h"
#include "symbols/build_cache.h"

#define NEVER 0
#define ALWAYS INT64_MAX

/* A file that is older than its samples by more than perf takes to start and end was reused. */
#define LONGEST_OVERHEAD INT64_C(10000000000)

static int64_t duration_of(struct recording_times times)
{
    return times.last_sample - times.first_sample;
}

static bool knows_start(const struct origin *origin, struct recording_times times)
{
    return times.created <= origin->ended &&
           origin->ended - times.created - LONGEST_OVERHEAD <= duration_of(times);
}

/* A copy made with cp has dates of its own, between which nothing happened. */
static int64_t start_of(const struct origin *origin, struct recording_times times)
{
    return knows_start(origin, times) ? times.created : origin->ended - duration_of(times);
}

static bool is_between(struct timespec time, int64_t start, int64_t end)
{
    return nanoseconds_of(time) > start && nanoseconds_of(time) <= end;
}

/* For a file that has the mapped inode. The clocks are known only to lie between two bounds. */
static int64_t time_of_overwriting(const struct elf_file *file, const char *path,
                                   const struct origin *origin, struct recording_times times)
{
    int64_t start = start_of(origin, times);
    int64_t modified = nanoseconds_of(file->status.st_mtim);
    if (!is_between(file->status.st_mtim, start, origin->ended))
        return NEVER;
    /* A file from before the start has certainly had other content, so doubt counts against it. */
    int64_t born = file_birth(AT_FDCWD, path);
    if (born && born < start)
        return times.first_sample + (modified - start);
    return times.last_sample - (origin->ended - modified);
}

/* Whether perf took the id from a file with another inode. `file`, at its path, may be closed. */
static bool has_id_of_successor(const struct mapped_file *mapped, const struct elf_file *file,
                                const struct origin *origin, struct recording_times times)
{
    int64_t start = start_of(origin, times);
    if (file->elf && build_id_equal(file->id, mapped->id) &&
        (is_between(file->status.st_mtim, start, origin->ended) ||
         is_between(file->status.st_ctim, start, origin->ended)))
        return true;

    /* The cache has a hard link to the file that perf read, or else a copy made at the end. */
    struct elf_file entry;
    bool linked = build_cache_open(&entry, origin, mapped->id, "elf") &&
                  !mapped_file_has_inode(mapped, &entry);
    if (linked && file->elf && file_is_same(&file->status, &entry.status))
        linked =
            is_between(entry.status.st_mtim, origin->ended - duration_of(times), origin->ended);
    else if (linked)
        linked =
            knows_start(origin, times) &&
            is_between(entry.status.st_mtim, start, MIN(start + duration_of(times), origin->ended));
    elf_file_close(&entry);
    return linked;
}

int64_t replacement_time(const struct mapped_file *mapped, const struct origin *origin,
                         struct recording_times times)
{
    struct elf_file file;
    int64_t time = NEVER;
    if (!times.last_sample)
        return time;
    if (elf_file_open(&file, mapped->path) && mapped_file_has_inode(mapped, &file))
        time = time_of_overwriting(&file, mapped->path, origin, times);
    else if (mapped->id.size && has_id_of_successor(mapped, &file, origin, times))
        time = ALWAYS;
    elf_file_close(&file);
    return time;
}
