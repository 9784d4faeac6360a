#include "formats/short_paths.h"

enum {
    MOST_ENDINGS = 8 /* of one file, as a data: URL can have thousands of slashes */
};

struct span installed_path(struct span path)
{
    static const char *const folders[] = {"/lib/python3.", "/lib64/python3.", "/node_modules/",
                                          "/site-packages/", "/dist-packages/"};
    struct span rest = path;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        for (size_t at; (at = span_find(rest, folders[i])) != NOT_FOUND;) {
            /* This keeps the slash that ends the folder, for the next one to start with. */
            rest = span_from(rest, at + strlen(folders[i]) - 1);
            rest = span_from(rest, span_find_byte(rest, '/'));
        }
    }
    return rest.length < path.length ? span_from(rest, 1) : SPAN("");
}

/* With one more folder. `ending` is not all of the path. */
static struct span longer_ending(struct span path, struct span ending)
{
    size_t slash = span_find_last_byte(span_head(path, path.length - ending.length - 1), '/');
    return slash == NOT_FOUND ? path : span_from(path, slash + 1);
}

struct span short_path(struct span path)
{
    struct span installed = installed_path(path);
    struct span file = span_basename(path);
    if (installed.length)
        return installed;
    if (file.length == 0 || file.length == path.length || span_starts(path, "node:"))
        return path;
    return span_starts(file, "__") ? longer_ending(path, file) : file;
}

void short_paths_add(struct short_paths *paths, struct span path)
{
    struct span ending = short_path(path);
    for (int i = 0; i < MOST_ENDINGS; i++, ending = longer_ending(path, ending)) {
        uint32_t id = strings_intern(&paths->endings, ending);
        if (id == paths->sharers.count)
            ARRAY_PUSH(paths->sharers, 0);
        paths->sharers.items[id]++;
        if (ending.length == path.length)
            break;
    }
}

struct span short_paths_find(const struct short_paths *paths, struct span path)
{
    struct span ending = short_path(path);
    for (int i = 0; i < MOST_ENDINGS && ending.length < path.length; i++) {
        if (paths->sharers.items[strings_find(&paths->endings, ending)] == 1)
            return ending;
        ending = longer_ending(path, ending);
    }
    return path;
}

void short_paths_free(struct short_paths *paths)
{
    strings_free(&paths->endings);
    ARRAY_FREE(paths->sharers);
}
