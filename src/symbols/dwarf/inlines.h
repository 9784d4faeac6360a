/* The functions that were inlined at an address, from DWARF. Units are indexed on first use. */
#ifndef NCFLAME_SYMBOLS_DWARF_INLINES_H
#define NCFLAME_SYMBOLS_DWARF_INLINES_H

#include "base/id_map.h"
#include "base/strings.h"
#include "symbols/dwarf/debug_info.h"
#include "symbols/dwarf/line_program.h"

/* A DIE that may give its name to those inside it. */
struct scope {
    Dwarf_Die die;
    uint32_t parent;  /* NO_ID in the unit itself */
    uint32_t ordinal; /* of a class without a name: among those of its function, from 1 */
};

struct unit {
    Dwarf_Die die;
    struct file_guard split_file; /* the .dwo that has its functions, if it is a skeleton */
    bool indexed;
    ARRAY(struct scope) scopes;    /* in the order of the file */
    struct symbol_table functions; /* whose flags are indexes of scopes */
    bool has_lines;
    struct line_program lines;
};

/* All zeros, with `info` set, is the empty index. */
struct inlines {
    struct debug_info *info;
    bool listed;
    struct symbol_table ranges; /* whose flags are indexes of offsets */
    ARRAY(Dwarf_Off) offsets;   /* of the DIEs of all units */
    ARRAY(struct unit *) units;
    struct id_map unit_of; /* by the address of a unit's DIE */
    struct strings names;
    struct id_map name_of; /* by the address of a function's DIE */
};

struct name_list {
    struct span *items;
    size_t count;
    size_t capacity;
};

/* Appends their qualified names, outermost first. The function that holds them all is left out. */
void inlines_find(struct inlines *inlines, uint64_t address, struct name_list *out);

/*
 * The line that the function at `depth` is at, where 0 is the one that holds them all; or 0.
 * Appends its file to `path`, if that is known.
 */
uint32_t inlines_find_line(struct inlines *inlines, uint64_t address, uint32_t depth,
                           struct buffer *path);

void inlines_free(struct inlines *inlines);

#endif
