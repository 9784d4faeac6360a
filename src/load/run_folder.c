#include "load/run_folder.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENDING ".data"
#define LEAST_DIGITS 3

static const char *const prefixes[RUN_KINDS] = {"before-", "after-", "run-"};

struct run_file {
    uint32_t number;
    enum run_kind kind;
};

struct run_files {
    struct run_file *items;
    size_t count;
    size_t capacity;
};

void run_folder_set_path(struct buffer *path, const char *folder, enum run_kind kind,
                         uint32_t number)
{
    path->length = 0;
    buffer_printf(path, "%s%s%s%0*" PRIu32 ENDING, folder,
                  span_ends(span_of(folder), "/") ? "" : "/", prefixes[kind], LEAST_DIGITS, number);
}

static int compare_files(const void *left, const void *right)
{
    return COMPARE(((const struct run_file *)left)->number,
                   ((const struct run_file *)right)->number);
}

/* "007.data" or "1007.data". */
static bool is_spelt_as_ours(struct span name)
{
    size_t digits = name.length - strlen(ENDING);
    return digits == LEAST_DIGITS || (digits > LEAST_DIGITS && name.data[0] != '0');
}

/* In the order of their numbers. */
static struct run_files list_files(const char *path)
{
    struct run_files files = {0};
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        for (enum run_kind kind = 0; kind < RUN_KINDS; kind++) {
            struct span name = span_of(entry->d_name);
            uint64_t number = 0;
            if (span_drop_prefix(&name, prefixes[kind]) && span_ends(name, ENDING) &&
                span_to_u64(span_head(name, name.length - strlen(ENDING)), &number) && number &&
                number <= UINT32_MAX && is_spelt_as_ours(name))
                ARRAY_PUSH(files, (struct run_file){(uint32_t)number, kind});
        }
    }
    if (folder)
        closedir(folder);
    ARRAY_SORT(files, compare_files);
    return files;
}

bool run_folder_has(const char *path, enum run_kind kind)
{
    struct run_files files = list_files(path);
    bool has = false;
    for (size_t i = 0; i < files.count; i++)
        has = has || files.items[i].kind == kind;
    ARRAY_FREE(files);
    return has;
}

/* Half a pair is lined up whole, so that the missing file is reported. */
bool run_folder_load(struct loader *loader, const char *path, enum side side)
{
    struct run_files files = list_files(path);
    struct buffer name = {0};
    bool has_pairs = run_folder_has_pairs(path);
    for (size_t i = 0; i < files.count; i++) {
        uint32_t number = files.items[i].number;
        for (enum run_kind kind = 0; kind < RUN_KINDS; kind++) {
            if ((kind != RUN_ALONE) != has_pairs || (i && files.items[i - 1].number == number))
                continue;
            run_folder_set_path(&name, path, kind, number);
            loader_add_run(loader, buffer_string(&name), has_pairs ? run_side(kind) : side, number);
        }
    }
    bool any = files.count > 0;
    buffer_free(&name);
    ARRAY_FREE(files);
    return any;
}

bool run_folder_set_aside(const char *path)
{
    struct run_files files = list_files(path);
    struct buffer old = {0};
    struct buffer from = {0};
    struct buffer to = {0};
    buffer_printf(&old, "%s/previous", path);
    if (files.count)
        run_folder_remove(buffer_string(&old));
    bool ok = !files.count || mkdir(buffer_string(&old), 0777) == 0 || errno == EEXIST;
    for (size_t i = 0; i < files.count && ok; i++) {
        run_folder_set_path(&from, path, files.items[i].kind, files.items[i].number);
        run_folder_set_path(&to, buffer_string(&old), files.items[i].kind, files.items[i].number);
        ok = rename(buffer_string(&from), buffer_string(&to)) == 0;
    }
    buffer_free(&old);
    buffer_free(&from);
    buffer_free(&to);
    ARRAY_FREE(files);
    return ok;
}

void run_folder_remove(const char *path)
{
    struct run_files files = list_files(path);
    struct buffer name = {0};
    for (size_t i = 0; i < files.count; i++) {
        run_folder_set_path(&name, path, files.items[i].kind, files.items[i].number);
        unlink(buffer_string(&name));
    }
    rmdir(path);
    buffer_free(&name);
    ARRAY_FREE(files);
}
