#include "formats/cprofile/names.h"

enum {
    MOST_ADDED_FOLDERS = 3 /* then a file is named by its whole path */
};

/* The path below the folder of the standard library or of installed packages; or empty. */
static struct span installed_name(struct span path)
{
    size_t at = span_find(path, "-packages/");
    if (at == NOT_FOUND)
        at = span_find(path, "/python3.");
    struct span rest = span_from(span_from(path, at), 1);
    span_take_field(&rest, '/');
    return rest;
}

/* Extends `end`, which is the end of `path`, by one folder. */
static struct span with_folder(struct span path, struct span end)
{
    if (end.length == path.length)
        return path;
    struct span folders = span_head(path, path.length - end.length - 1);
    return span_from(path, folders.length - span_basename(folders).length);
}

static struct span short_name(struct span path)
{
    struct span file = span_basename(path);
    if (installed_name(path).length)
        return installed_name(path);
    return span_starts(file, "__") ? with_folder(path, file)
                                   : file; /* as __init__.py says little */
}

/* Lengthens the names that several files have. */
static void tell_apart(const struct strings *paths, struct span *names, bool in_full)
{
    struct strings distinct = {0};
    uint32_t *bearers = allocate(strings_count(paths), sizeof *bearers);
    for (uint32_t i = 0; i < strings_count(paths); i++) {
        if (names[i].length)
            bearers[strings_intern(&distinct, names[i])]++;
    }
    for (uint32_t i = 0; i < strings_count(paths); i++) {
        struct span path = strings_text(paths, i);
        if (names[i].length && bearers[strings_find(&distinct, names[i])] > 1)
            names[i] = in_full ? path : with_folder(path, names[i]);
    }
    strings_free(&distinct);
    free(bearers);
}

/* By text; empty for those that are no file. */
static struct span *name_files(const struct callgrind_graph *graph)
{
    struct span *names = allocate(strings_count(&graph->texts), sizeof *names);
    for (size_t i = 0; i < graph->functions.count; i++) {
        uint32_t file = graph->functions.items[i].key.file;
        names[file] = short_name(strings_text(&graph->texts, file));
    }
    for (int added = 0; added <= MOST_ADDED_FOLDERS; added++)
        tell_apart(&graph->texts, names, added == MOST_ADDED_FOLDERS);
    return names;
}

/* "<method 'sort' of 'list' objects>" is list.sort, and "<built-in method builtins.len>" is len. */
static void name_built_in(struct buffer *out, struct span text)
{
    if (span_drop_prefix(&text, "<"))
        span_drop_suffix(&text, ">");
    if (span_drop_prefix(&text, "method '")) {
        struct span method = span_take_field(&text, '\'');
        span_take_field(&text, '\'');
        buffer_append(out, span_take_field(&text, '\''));
        buffer_add(out, ".");
        text = method;
    }
    span_drop_prefix(&text, "built-in ");
    span_drop_prefix(&text, "method ");
    span_drop_prefix(&text, "function ");
    span_drop_prefix(&text, "builtins.");
    buffer_append(out, span_head(text, span_find(text, " at 0x")));
    buffer_add(out, " (built-in)");
}

void cprofile_name_functions(struct callgrind_graph *graph, struct reader_context *context)
{
    struct id_map has_namesake = {0}; /* by file and name */
    for (size_t i = 0; i < graph->functions.count; i++) {
        struct callgrind_key key = graph->functions.items[i].key;
        id_map_set(&has_namesake, key.file, key.name,
                   id_map_get(&has_namesake, key.file, key.name) != NO_ID);
    }
    struct span *files = name_files(graph);
    struct buffer name = {0};
    for (size_t i = 0; i < graph->functions.count; i++) {
        struct callgrind_key key = graph->functions.items[i].key;
        struct span function = strings_text(&graph->texts, key.name);
        struct span path = strings_text(&graph->texts, key.file);
        bool built_in = span_is(path, CPROFILE_NO_FILE);
        name.length = 0;
        if (built_in)
            name_built_in(&name, function);
        else if (id_map_get(&has_namesake, key.file, key.name))
            buffer_printf(&name, "%.*s (%.*s:%u)", SPAN_ARGS(function), SPAN_ARGS(files[key.file]),
                          key.line);
        else
            buffer_printf(&name, "%.*s (%.*s)", SPAN_ARGS(function), SPAN_ARGS(files[key.file]));
        bool library = built_in || installed_name(path).length || span_starts(path, "<frozen ");
        ARRAY_PUSH(graph->frames, reader_frame(context, buffer_span(&name), SPAN(""),
                                               library ? KIND_LIBRARY : KIND_PROGRAM));
    }
    buffer_free(&name);
    free(files);
    id_map_free(&has_namesake);
}
