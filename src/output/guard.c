#include "output/guard.h"

#include <dirent.h>
#include <unistd.h>

#include "base/system/file.h"
#include "formats/format.h"
#include "load/probe.h"
#include "output/sink.h"

/* A folder from `perf record --threads` holds its recording in "data", "data.0" and so on. */
static bool is_part_of_folder(const struct stat *file, const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    bool found = false;
    struct stat status;
    for (const struct dirent *entry; !found && (entry = readdir(folder));) {
        struct span name = span_of(entry->d_name);
        found = (span_is(name, "data") ||
                 (span_drop_prefix(&name, "data.") && span_all(name, is_digit))) &&
                fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 &&
                file_is_same(&status, file);
    }
    closedir(folder);
    return found;
}

static bool is_input(const struct stat *file, const char *input)
{
    struct stat status;
    if ((span_is(span_of(input), "-") ? fstat(STDIN_FILENO, &status) : stat(input, &status)) != 0)
        return false;
    return S_ISDIR(status.st_mode) ? is_part_of_folder(file, input) : file_is_same(&status, file);
}

bool guard_input(const char *path, const char *input, struct error *error)
{
    bool standard = sink_is_standard(path);
    struct stat file;
    if ((standard ? fstat(STDOUT_FILENO, &file) : stat(path, &file)) != 0 ||
        !S_ISREG(file.st_mode) || !is_input(&file, input))
        return true;
    return FAIL(error, "%s is one of the inputs, and would be lost; write to another file",
                standard ? "standard output" : path);
}

bool guard_inputs(const char *path, const struct profile *profile, bool but_folded,
                  struct error *error)
{
    for (size_t i = 0; i < profile->inputs.count; i++) {
        const struct input *input = &profile->inputs.items[i];
        if (!(but_folded && input->is_folded) && !guard_input(path, input->path, error))
            return false;
    }
    for (size_t i = 0; i < profile->modules.count && !sink_is_standard(path); i++) {
        const char *program = profile->modules.items[i].path;
        if (program[0] == '/' && !guard_input(path, program, error))
            return false;
    }
    return true;
}

bool guard_recording(const char *path, const char *format, struct error *error)
{
    const char *found = sink_is_standard(path) ? NULL : probe_format(path);
    if (!found || strcmp(found, folded_format.name) == 0 || (format && strcmp(found, format) == 0))
        return true;
    return FAIL(error,
                "%s holds a recording (%s), which would be lost; write to another file, or remove "
                "it first",
                path, found);
}
