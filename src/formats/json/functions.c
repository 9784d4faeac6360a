#include "formats/json/functions.h"

#include "model/symbol.h"

uint32_t script_name(struct script_functions *table, struct span name)
{
    bool has_name = name.length && !span_is(name, ANONYMOUS_NAME);
    return has_name ? strings_intern(&table->names, name) : NO_ID;
}

static struct span path_of(struct span url, struct buffer *path)
{
    if (!span_drop_prefix(&url, "file://"))
        return url;
    if (span_find_byte(url, '%') == NOT_FOUND)
        return url;
    path->length = 0;
    for (size_t i = 0; i < url.length; i++) {
        uint64_t byte = 0;
        bool escaped = url.data[i] == '%' && i + 2 < url.length &&
                       span_hex_to_u64(span_head(span_from(url, i + 1), 2), &byte) && byte;
        buffer_add_byte(path, (char)(escaped ? byte : (uint8_t)url.data[i]));
        i += escaped ? 2 : 0;
    }
    return buffer_span(path);
}

/* Node, a package such as "express" or a scope such as "@babel", or else the file. */
static struct span module_of(struct span path)
{
    struct span rest = installed_path(path);
    if (rest.length == 0)
        return span_starts(path, "node:") ? SPAN("node") : span_basename(path);
    return span_take_field(&rest, '/');
}

uint32_t script_file(struct script_functions *table, struct span url)
{
    struct span path = path_of(url, &table->text);
    if (path.length == 0)
        return NO_ID;
    uint32_t known = strings_count(&table->files);
    uint32_t id = strings_intern(&table->files, path);
    if (id == known)
        short_paths_add(&table->short_paths, path);
    return id;
}

static struct span file_of(const struct script_functions *table, struct script_function function)
{
    return function.file == NO_ID ? SPAN("") : strings_text(&table->files, function.file);
}

static uint32_t make_frame(struct script_functions *table, struct script_function function)
{
    struct buffer *text = &table->text;
    struct span file = file_of(table, function);
    bool anonymous = function.name == NO_ID;
    buffer_set(text, anonymous ? SPAN(ANONYMOUS_NAME) : strings_text(&table->names, function.name));
    if (file.length || function.line) {
        buffer_add(text, " (");
        buffer_append(text, file.length ? short_paths_find(&table->short_paths, file) : SPAN("?"));
        if (function.line)
            buffer_printf(text, ":%u", function.line);
        buffer_add(text, ")");
    }
    return reader_frame(table->context, buffer_span(text), module_of(file), KIND_PROGRAM);
}

uint32_t script_frame(struct script_functions *table, struct script_function function)
{
    /* A name without a line stays the same when the lines above the function change. */
    function.line = function.name == NO_ID ? function.line : 0;
    uint64_t key = (uint64_t)function.name << 32 | function.file;
    uint32_t frame = id_map_get(&table->frames, function.line, key);
    if (frame == NO_ID) {
        frame = make_frame(table, function);
        id_map_set(&table->frames, function.line, key, frame);
    }
    return frame;
}

uint32_t script_location(struct script_functions *table, struct script_function function)
{
    return reader_line(table->context, file_of(table, function), function.line);
}

uint32_t script_empty_stack(struct script_functions *table, uint32_t root)
{
    uint32_t frame = reader_frame(table->context, SPAN(NO_STACK_NAME), SPAN(""), KIND_PROGRAM);
    return reader_child(table->context, root, frame);
}

void script_functions_free(struct script_functions *table)
{
    strings_free(&table->names);
    strings_free(&table->files);
    short_paths_free(&table->short_paths);
    id_map_free(&table->frames);
    buffer_free(&table->text);
}
