#include "symbols/line_finder.h"

#include <stdlib.h>

#include "symbols/dso.h"

struct line_finder {
    struct origin origin;
    struct dso dso;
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
    finder->origin.options.symfs = symfs;
    finder->origin.wants_lines = true;
    finder->dso = (struct dso){.kind = DSO_FILE,
                               .mapped = {.path = module->path,
                                          .id = id_from_text(span_of(module->build_id)),
                                          .inode = module->inode,
                                          .modified = module->modified},
                               .origin = &finder->origin};
    dso_seek(&finder->dso);
    return finder;
}

uint32_t line_finder_find(struct line_finder *finder, uint64_t offset, uint32_t depth,
                          struct buffer *path)
{
    size_t length = path->length;
    uint32_t line = 0;
    do {
        path->length = length;
        line = binary_line(&finder->dso.binary, offset, depth, path);
    } while (dso_refresh(&finder->dso));
    return line;
}

uint64_t line_finder_address(struct line_finder *finder, uint64_t offset)
{
    uint64_t address = offset;
    dso_refresh(&finder->dso);
    elf_file_address(&finder->dso.binary.file, offset, &address);
    return address;
}

bool line_finder_code(struct line_finder *finder, uint64_t offset, struct code_range *code)
{
    struct binary *binary = &finder->dso.binary;
    struct stat now;
    dso_refresh(&finder->dso);
    const struct symbol *function = binary_symbol(binary, offset);
    function = function ? function : binary_described_function(binary, offset);
    if (!function || stat(buffer_string(&binary->file.path), &now) != 0 ||
        !file_is_same(&now, &binary->file.status))
        return false;
    *code = (struct code_range){buffer_string(&binary->file.path), binary->file.machine,
                                function->start, function->end};
    return true;
}

enum line_obstacle line_finder_obstacle(struct line_finder *finder)
{
    dso_refresh(&finder->dso);
    if (!finder->dso.binary.file.elf)
        return OBSTACLE_CHANGED_FILE;
    return binary_cannot_inflate(&finder->dso.binary) ? OBSTACLE_COMPRESSION : OBSTACLE_NONE;
}

void line_finder_close(struct line_finder *finder)
{
    dso_free(&finder->dso);
    free(finder);
}
