#include "symbols/line_finder.h"

#include <stdlib.h>

#include "symbols/binary.h"
#include "symbols/locate.h"

struct line_finder {
    struct origin origin;
    struct binary binary;
};

static struct build_id id_from_text(struct span text)
{
    char bytes[BUILD_ID_MAX];
    size_t size = 0;
    for (uint64_t byte = 0; size < sizeof bytes && span_hex_to_u64(span_head(text, 2), &byte);
         text = span_from(text, 2))
        bytes[size++] = (char)byte;
    return build_id_from((struct span){bytes, size});
}

struct line_finder *line_finder_open(const struct module *module, const char *symfs)
{
    struct line_finder *finder = allocate(1, sizeof *finder);
    struct mapped_file mapped = {.path = module->path,
                                 .id = id_from_text(span_of(module->build_id)),
                                 .inode = module->inode};
    struct elf_file file;
    finder->origin = (struct origin){.options.symfs = symfs, .ended = module->modified};
    if (locate_program(&file, &mapped, &finder->origin) == MODULE_FOUND)
        binary_init(&finder->binary, file, module->path, &finder->origin);
    return finder;
}

uint32_t line_finder_find(struct line_finder *finder, uint64_t offset, uint32_t depth,
                          struct buffer *path)
{
    return binary_line(&finder->binary, offset, depth, path);
}

uint64_t line_finder_address(const struct line_finder *finder, uint64_t offset)
{
    uint64_t address = offset;
    elf_file_address(&finder->binary.file, offset, &address);
    return address;
}

enum line_obstacle line_finder_obstacle(struct line_finder *finder)
{
    if (!finder->binary.file.elf)
        return OBSTACLE_CHANGED_FILE;
    return binary_cannot_inflate(&finder->binary) ? OBSTACLE_COMPRESSION : OBSTACLE_NONE;
}

void line_finder_close(struct line_finder *finder)
{
    binary_free(&finder->binary);
    free(finder);
}
