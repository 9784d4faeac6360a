#include "formats/cprofile/names.h"

#include "formats/short_paths.h"

static struct short_paths list_files(const struct callgrind_graph *graph)
{
    struct short_paths files = {0};
    bool *is_listed = allocate(strings_count(&graph->texts), sizeof *is_listed);
    for (size_t i = 0; i < graph->functions.count; i++) {
        uint32_t file = graph->functions.items[i].key.file;
        if (!is_listed[file])
            short_paths_add(&files, strings_text(&graph->texts, file));
        is_listed[file] = true;
    }
    free(is_listed);
    return files;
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
    struct short_paths files = list_files(graph);
    struct buffer name = {0};
    for (size_t i = 0; i < graph->functions.count; i++) {
        struct callgrind_key key = graph->functions.items[i].key;
        struct span function = strings_text(&graph->texts, key.name);
        struct span path = strings_text(&graph->texts, key.file);
        struct span file = short_paths_find(&files, path);
        bool built_in = span_is(path, CPROFILE_NO_FILE);
        name.length = 0;
        if (span_is(function, CPROFILE_UNKNOWN_CALLEE))
            buffer_append(&name, function);
        else if (built_in)
            name_built_in(&name, function);
        else if (id_map_get(&has_namesake, key.file, key.name))
            buffer_printf(&name, "%.*s (%.*s:%u)", SPAN_ARGS(function), SPAN_ARGS(file), key.line);
        else
            buffer_printf(&name, "%.*s (%.*s)", SPAN_ARGS(function), SPAN_ARGS(file));
        bool library = built_in || installed_path(path).length || span_starts(path, "<frozen ");
        ARRAY_PUSH(graph->frames, reader_frame(context, buffer_span(&name), SPAN(""),
                                               library ? KIND_LIBRARY : KIND_PROGRAM));
    }
    buffer_free(&name);
    short_paths_free(&files);
    id_map_free(&has_namesake);
}
