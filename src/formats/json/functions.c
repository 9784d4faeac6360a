#include "formats/json/functions.h"

#include "model/symbol.h"

enum {
    MOST_ENDINGS = 8 /* of one file, as a data: URL can have thousands of slashes */
};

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

/* "express/lib/view.js" for a file of an installed package; otherwise nothing. */
static struct span in_package(struct span path)
{
    static const char *const folders[] = {"/node_modules/", "/site-packages/", "/dist-packages/"};
    struct span rest = path;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        for (size_t at; (at = span_find(rest, folders[i])) != NOT_FOUND;)
            rest = span_from(rest, at + strlen(folders[i]));
    }
    return rest.length < path.length ? rest : SPAN("");
}

/* A file of a package is known by the package, and one of Node by its whole name. */
static struct span shortest_ending(struct span path)
{
    struct span ending = in_package(path);
    if (ending.length == 0 && !span_starts(path, "node:"))
        ending = span_basename(path);
    return ending.length ? ending : path;
}

/* Node, a package such as "express" or a scope such as "@babel", or else the file. */
static struct span module_of(struct span path)
{
    struct span rest = in_package(path);
    if (rest.length == 0)
        return span_starts(path, "node:") ? SPAN("node") : span_basename(path);
    return span_take_field(&rest, '/');
}

/* With one more folder. `ending` is not all of the path. */
static struct span longer_ending(struct span path, struct span ending)
{
    size_t slash = span_find_last_byte(span_head(path, path.length - ending.length - 1), '/');
    return slash == NOT_FOUND ? path : span_from(path, slash + 1);
}

static void count_endings(struct script_functions *table, struct span path)
{
    struct span ending = shortest_ending(path);
    for (int i = 0; i < MOST_ENDINGS; i++, ending = longer_ending(path, ending)) {
        uint32_t id = strings_intern(&table->endings, ending);
        if (id == table->sharers.count)
            ARRAY_PUSH(table->sharers, 0);
        table->sharers.items[id]++;
        if (ending.length == path.length)
            break;
    }
}

uint32_t script_file(struct script_functions *table, struct span url)
{
    struct span path = path_of(url, &table->text);
    if (path.length == 0)
        return NO_ID;
    uint32_t known = strings_count(&table->files);
    uint32_t id = strings_intern(&table->files, path);
    if (id == known)
        count_endings(table, path);
    return id;
}

/* As little of a path as tells it apart, so that profiles from different folders compare. */
static struct span own_ending(const struct script_functions *table, struct span path)
{
    struct span ending = shortest_ending(path);
    for (int i = 0; i < MOST_ENDINGS && ending.length < path.length; i++) {
        if (table->sharers.items[strings_find(&table->endings, ending)] == 1)
            return ending;
        ending = longer_ending(path, ending);
    }
    return path;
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
        buffer_append(text, file.length ? own_ending(table, file) : SPAN("?"));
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
    uint32_t frame = reader_frame(table->context, SPAN("[no stack]"), SPAN(""), KIND_PROGRAM);
    return reader_child(table->context, root, frame);
}

void script_functions_free(struct script_functions *table)
{
    strings_free(&table->names);
    strings_free(&table->files);
    strings_free(&table->endings);
    ARRAY_FREE(table->sharers);
    id_map_free(&table->frames);
    buffer_free(&table->text);
}
