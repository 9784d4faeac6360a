#include "symbols/jit_map.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/system/file.h"

#define MAP_BLOCK ((size_t)256 * 1024)
#define LONGEST_LINE ((size_t)1024 * 1024)
#define LAST_BYTES 256U
#define MOST_UNSORTED 256U
#define MOST_STATUS ((size_t)16 * 1024)

static bool take_number(struct span *line, uint64_t *value)
{
    struct span word = span_take_word(line);
    span_drop_prefix(&word, "0x");
    return span_hex_to_u64(word, value);
}

static void add_line(struct jit_map *map, struct span line)
{
    uint64_t start = 0;
    uint64_t size = 0;
    if (take_number(&line, &start) && take_number(&line, &size) && span_trim(line).length)
        symbol_table_add(&map->table, start, start + size,
                         arena_copy(&map->names, span_trim(line)).data, 0);
}

void jit_map_feed(struct jit_map *map, struct span bytes)
{
    struct buffer *text = &map->partial_line;
    buffer_append(text, bytes);
    size_t whole = span_find_last_byte(buffer_span(text), '\n') + 1;
    for (struct span rest = span_head(buffer_span(text), whole); rest.length;)
        add_line(map, span_take_line(&rest));
    buffer_splice(text, 0, text->length - whole > LONGEST_LINE ? text->length : whole, SPAN(""));
}

/* A process in a container writes to the container's /tmp, under its pid there. */
static void find_container_path(struct jit_map *map, int32_t pid)
{
    struct buffer path = {0};
    struct buffer status = {0};
    buffer_printf(&path, "/proc/%" PRId32 "/status", pid);
    file_read(buffer_string(&path), &status, MOST_STATUS);
    for (struct span rest = buffer_span(&status); rest.length;) {
        struct span line = span_take_line(&rest);
        if (span_drop_prefix(&line, "NSpid:"))
            buffer_printf(&map->container_path, "/proc/%" PRId32 "/root/tmp/perf-%.*s.map", pid,
                          SPAN_ARGS(span_take_last_word(&line)));
    }
    buffer_free(&path);
    buffer_free(&status);
}

/* Process ids start again at each boot, so a map from its other side is another process's. */
static bool is_of_another_boot(const struct stat *map, const struct origin *origin)
{
    struct origin written = {.ended = nanoseconds_of(map->st_mtim)};
    return origin_is_since_boot(&written) != origin_is_since_boot(origin);
}

static int open_map(struct jit_map *map, int32_t pid, const struct origin *origin,
                    struct stat *status)
{
    bool here = !origin->options.symfs && origin_may_be_here(origin);
    if (here && map->container_path.length == 0 && origin_is_since_boot(origin))
        find_container_path(map, pid);
    int fd = file_open_regular(buffer_string(&map->container_path), status);
    if (fd >= 0 || !(here || origin->options.symfs))
        return fd;
    struct buffer path = {0};
    origin_path(&path, origin, SPAN("/tmp/perf-"));
    buffer_printf(&path, "%" PRId32 ".map", pid);
    fd = file_open_regular(buffer_string(&path), status);
    buffer_free(&path);
    if (fd < 0 || !here || !is_of_another_boot(status, origin))
        return fd;
    close(fd);
    return -1;
}

/* A JVM writes its whole map again each time that it is asked to. */
static bool was_rewritten(const struct jit_map *map, int fd)
{
    char now[LAST_BYTES];
    size_t length = map->last_bytes.length;
    return pread(fd, now, length, (off_t)(map->size - length)) != (ssize_t)length ||
           !span_equal((struct span){now, length}, buffer_span(&map->last_bytes));
}

static void read_from(struct jit_map *map, int fd, uint64_t end)
{
    struct buffer block = {0};
    lseek(fd, (off_t)map->size, SEEK_SET);
    do {
        block.length = 0;
        file_read_rest(fd, &block, (size_t)MIN(MAP_BLOCK, end - map->size));
        map->size += block.length;
        jit_map_feed(map, buffer_span(&block));
        if (block.length)
            buffer_set(&map->last_bytes, span_from(buffer_span(&block),
                                                   block.length - MIN(block.length, LAST_BYTES)));
    } while (block.length);
    buffer_free(&block);
}

bool jit_map_update(struct jit_map *map, int32_t pid, const struct origin *origin)
{
    struct stat status;
    int fd = open_map(map, pid, origin, &status);
    if (fd < 0)
        return false;
    if (was_rewritten(map, fd))
        map->size = map->partial_line.length = map->last_bytes.length = 0;
    size_t known = map->table.symbols.count;
    read_from(map, fd, (uint64_t)status.st_size);
    close(fd);
    if (map->table.symbols.count - map->table.sorted > MOST_UNSORTED)
        symbol_table_sort(&map->table, 0);
    return map->table.symbols.count > known;
}

const char *jit_map_find(const struct jit_map *map, uint64_t address)
{
    const struct symbol *symbol = symbol_table_find(&map->table, address, symbol_is_newer);
    return symbol ? symbol->name : NULL;
}

void jit_map_free(struct jit_map *map)
{
    symbol_table_free(&map->table);
    arena_free(&map->names);
    buffer_free(&map->container_path);
    buffer_free(&map->partial_line);
    buffer_free(&map->last_bytes);
}
