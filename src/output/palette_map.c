#include "output/palette_map.h"

#include <errno.h>
#include <stdio.h>

#include "output/sink.h"

bool rgb_parse(struct span text, struct rgb *color)
{
    uint64_t channels[3] = {0};
    if (span_drop_prefix(&text, "#")) {
        if (text.length != 6 || !span_all(text, is_hex_digit))
            return false;
        for (size_t i = 0; i < 3; i++)
            channels[i] = strtoul((char[]){text.data[2 * i], text.data[2 * i + 1], '\0'}, NULL, 16);
    } else {
        if (!span_drop_prefix(&text, "rgb(") || !span_drop_suffix(&text, ")"))
            return false;
        for (size_t i = 0; i < 3; i++) {
            struct span number = span_trim(i < 2 ? span_take_field(&text, ',') : text);
            if (!span_to_u64(number, &channels[i]) || channels[i] > UINT8_MAX)
                return false;
        }
    }
    *color = (struct rgb){(uint8_t)channels[0], (uint8_t)channels[1], (uint8_t)channels[2]};
    return true;
}

static void set_color(struct palette_map *map, struct span name, struct rgb color)
{
    uint32_t id = strings_intern(&map->names, name);
    if (id == map->colors.count)
        ARRAY_PUSH(map->colors, color);
    map->colors.items[id] = color;
}

/* A line is "name->colour", and the name may hold an arrow too. */
static void read_line(struct palette_map *map, struct span line)
{
    buffer_append(&map->text, line);
    buffer_add(&map->text, "\n");
    size_t tip = span_find_last_byte(line, '>');
    struct span name = span_head(line, tip);
    struct rgb color;
    if (tip != NOT_FOUND && span_drop_suffix(&name, "-") &&
        rgb_parse(span_trim(span_from(line, tip + 1)), &color))
        set_color(map, name, color);
}

bool palette_map_read(struct palette_map *map, const char *path, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT || FAIL(error, "cannot read %s: %s", path, strerror(errno));
    char *text = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&text, &capacity, file)) > 0;) {
        struct span rest = {text, (size_t)length};
        span_drop_prefix(&rest, "\xef\xbb\xbf");
        struct span line = span_take_line(&rest);
        if (line.length)
            read_line(map, line);
    }
    bool ok = feof(file) || FAIL(error, "cannot read %s: %s", path, strerror(errno));
    free(text);
    fclose(file);
    return ok;
}

bool palette_map_write(struct palette_map *map, const char *path, struct error *error)
{
    struct sink sink;
    if (!map->extended)
        return true;
    if (!sink_open(&sink, path, error))
        return false;
    sink_write(&sink, buffer_span(&map->text));
    return sink_close(&sink, error);
}

void palette_map_free(struct palette_map *map)
{
    strings_free(&map->names);
    ARRAY_FREE(map->colors);
    buffer_free(&map->text);
}

struct rgb palette_map_color(struct palette_map *map, struct span name, struct rgb otherwise)
{
    uint32_t id = strings_find(&map->names, name);
    if (id != NO_ID)
        return map->colors.items[id];
    struct buffer line = {0};
    buffer_append(&line, name);
    buffer_printf(&line, "->rgb(%d,%d,%d)", otherwise.red, otherwise.green, otherwise.blue);
    read_line(map, buffer_span(&line));
    buffer_free(&line);
    map->extended = true;
    return otherwise;
}
