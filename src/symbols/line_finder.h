/* Opens a module again after loading, to look up its lines. Only with HAVE_ELFUTILS. */
#ifndef NCFLAME_SYMBOLS_LINE_FINDER_H
#define NCFLAME_SYMBOLS_LINE_FINDER_H

#include "base/buffer.h"
#include "model/module.h"
#include "symbols/disassembly.h"

/* What keeps a module's lines from being read, if it has any. */
enum line_obstacle {
    OBSTACLE_NONE,
    OBSTACLE_CHANGED_FILE,
    OBSTACLE_COMPRESSION,
};

/* Finds nothing if the file has changed since. `symfs` may be NULL; both must outlive it. */
struct line_finder *line_finder_open(const struct module *module, const char *symfs);

/* The line of an offset at a depth of inlining, or 0. Appends its file to `path`. */
uint32_t line_finder_find(struct line_finder *finder, uint64_t offset, uint32_t depth,
                          struct buffer *path);

/* The address that tools such as objdump give to an offset. */
uint64_t line_finder_address(struct line_finder *finder, uint64_t offset);

/* The function around an offset. False if its extent is not known, or the file is not there. */
bool line_finder_code(struct line_finder *finder, uint64_t offset, struct code_range *code);

enum line_obstacle line_finder_obstacle(struct line_finder *finder);

void line_finder_close(struct line_finder *finder);

#endif
