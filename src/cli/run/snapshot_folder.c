#include "cli/run/snapshot_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/system/wall_clock.h"

#define PREFIX "snapshot-"
#define ENDING ".pb.gz"
#define TWO_DIGITS "[0-9][0-9]"
#define SIX_DIGITS TWO_DIGITS TWO_DIGITS TWO_DIGITS

struct snapshot_file {
    uint64_t number;
    const char *path;
};

struct snapshot_files {
    ARRAY(struct snapshot_file) list; /* the oldest first */
    struct arena paths;
};

bool snapshot_folder_prepare(const char *folder, struct error *error)
{
    struct stat status;
    if ((mkdir(folder, 0777) != 0 && errno != EEXIST) || stat(folder, &status) != 0)
        return FAIL(error, "cannot make the folder %s: %s", folder, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        return FAIL(error, "%s is a file; --snapshots takes a folder", folder);
    return access(folder, R_OK | W_OK | X_OK) == 0 ||
           FAIL(error, "cannot write into %s: %s", folder, strerror(errno));
}

static bool parse_name(struct span name, uint64_t *number)
{
    if (!span_drop_prefix(&name, PREFIX) || !span_to_u64(span_take_field(&name, '-'), number) ||
        fnmatch(TWO_DIGITS SIX_DIGITS "T" SIX_DIGITS "-*" ENDING, name.data, 0) != 0)
        return false;
    span_take_field(&name, '-');
    span_drop_suffix(&name, ENDING);
    bool is_known = false;
    for (enum trigger_kind kind = TRIGGER_END; kind < TRIGGER_KINDS; kind++)
        is_known |= span_is(name, trigger_name(kind));
    return is_known;
}

static int compare_numbers(const void *left, const void *right)
{
    const struct snapshot_file *a = left;
    const struct snapshot_file *b = right;
    return COMPARE(a->number, b->number);
}

static struct snapshot_files list_snapshots(const char *folder)
{
    struct snapshot_files files = {0};
    DIR *entries = opendir(folder);
    if (!entries)
        return files;
    struct buffer path = {0};
    for (const struct dirent *entry; (entry = readdir(entries));) {
        struct stat status;
        uint64_t number = 0;
        path.length = 0;
        buffer_printf(&path, "%s/%s", folder, entry->d_name);
        if (parse_name(span_of(entry->d_name), &number) &&
            lstat(buffer_string(&path), &status) == 0 && S_ISREG(status.st_mode))
            ARRAY_PUSH(files.list, (struct snapshot_file){
                                       number, arena_copy(&files.paths, buffer_span(&path)).data});
    }
    buffer_free(&path);
    closedir(entries);
    ARRAY_SORT(files.list, compare_numbers);
    return files;
}

static void free_files(struct snapshot_files *files)
{
    ARRAY_FREE(files->list);
    arena_free(&files->paths);
}

void snapshot_folder_append_next(struct buffer *path, const char *folder, enum trigger_kind kind,
                                 int64_t time)
{
    struct snapshot_files files = list_snapshots(folder);
    buffer_printf(path, "%s%s" PREFIX "%06" PRIu64 "-%s-%s" ENDING, folder,
                  span_ends(span_of(folder), "/") ? "" : "/",
                  files.list.count ? ARRAY_LAST(files.list).number + 1 : 1,
                  wall_clock_stamp(time).text, trigger_name(kind));
    free_files(&files);
}

bool snapshot_folder_prune(const char *folder, size_t keep, struct error *error)
{
    struct snapshot_files files = list_snapshots(folder);
    bool ok = true;
    for (size_t i = 0; i + keep < files.list.count; i++) {
        const char *path = files.list.items[i].path;
        if (unlink(path) != 0 && errno != ENOENT)
            ok = FAIL(error, "cannot remove %s: %s", path, strerror(errno));
    }
    free_files(&files);
    return ok;
}
