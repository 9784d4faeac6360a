#include "symbols/source_file.h"

#include <unistd.h>

#include "base/system/file.h"

static bool try_place(struct source_file *file, struct span folder, struct span rest)
{
    struct stat status;
    buffer_set(&file->path, folder);
    buffer_add(&file->path,
               folder.length && rest.length && !span_ends(folder, "/") && !span_starts(rest, "/")
                   ? "/"
                   : "");
    buffer_append(&file->path, rest);
    int fd = file_open_regular(buffer_string(&file->path), &status);
    if (fd < 0)
        return false;

    /* The files in /proc claim to be empty, and reading some takes their content away. */
    bool sane = status.st_size > 0 && (uint64_t)status.st_size <= LARGEST_SOURCE;
    if (sane)
        file_read_rest(fd, &file->text, (size_t)status.st_size);
    file->modified = nanoseconds_of(status.st_mtim);
    close(fd);
    return sane;
}

/* FROM must be whole folders of the name. */
static bool try_map(struct source_file *file, struct span name, struct span map)
{
    struct span from = span_take_field(&map, '=');
    struct span rest = span_from(name, from.length);
    bool whole =
        from.length == 0 || span_ends(from, "/") || rest.length == 0 || span_starts(rest, "/");
    return whole && span_equal(span_head(name, from.length), from) && try_place(file, map, rest);
}

static bool find(struct source_file *file, struct span name, const struct source_maps *maps,
                 const struct input *input)
{
    for (size_t i = 0; i < maps->count; i++) {
        if (try_map(file, name, span_of(maps->items[i])))
            return true;
    }
    struct span folder = span_of(input->path);
    folder.length -= span_basename(folder).length;
    return (input->symfs && try_place(file, span_of(input->symfs), name)) ||
           try_place(file, SPAN(""), name) ||
           (!span_starts(name, "/") && try_place(file, folder, name));
}

bool source_file_open(struct source_file *file, struct span name, const struct source_maps *maps,
                      const struct input *input)
{
    *file = (struct source_file){0};
    if (name.length == 0 || !find(file, name, maps, input)) {
        source_file_free(file);
        return false;
    }
    struct span rest = buffer_span(&file->text);
    span_drop_prefix(&rest, "\xef\xbb\xbf");
    while (rest.length)
        ARRAY_PUSH(file->lines, span_take_line(&rest));
    return true;
}

void source_file_free(struct source_file *file)
{
    buffer_free(&file->path);
    buffer_free(&file->text);
    ARRAY_FREE(file->lines);
    file->modified = 0;
}
