/*
 * The table by which Go's runtime walks its own stacks: names, lines, inlined calls and the sizes
 * of frames. Stripping leaves it in. Go 1.16 and later are read.
 */
#ifndef NCFLAME_SYMBOLS_GO_TABLE_H
#define NCFLAME_SYMBOLS_GO_TABLE_H

#include "base/id_map.h"
#include "symbols/dwarf/inlines.h"
#include "symbols/elf_file.h"

/* The releases that changed its layout. */
enum go_layout {
    GO_1_16,
    GO_1_18,
    GO_1_20,
};

/* All zeros is the table of a file without Go code. It points into the file. */
struct go_table {
    const struct elf_file *file;
    enum go_layout layout;
    uint8_t word_size;
    uint8_t quantum; /* the size of the smallest instruction */
    size_t count;    /* of functions */
    struct span names;
    struct span units;
    struct span paths;
    struct span values;    /* the tables from an address to a value */
    struct span functions; /* their index, and then their records */
    uint64_t text;         /* what the addresses of functions are relative to */
    uint64_t data;         /* and those of their data */
    uint64_t bias;         /* an address in the code, less its offset in the file */

    struct id_map relocation_at;
    ARRAY(uint64_t) relocated;
    struct id_map frame_at;
    struct id_map parent_of;
};

/* What a function does to the stack. */
enum go_role {
    GO_ORDINARY,
    GO_ROOT,     /* a stack starts with it */
    GO_SWITCH,   /* it calls the runtime or the vdso on the thread's own stack */
    GO_FOREIGN,  /* it changes stacks for another reason, such as a call to or from C */
    GO_INJECTED, /* a signal handler made it look as if the interrupted code had called it */
};

struct go_frame {
    uint32_t size; /* how far the stack pointer has moved since the function was entered */
    enum go_role role;
};

/* Whether Go's linker had a part in the file. */
bool go_table_may_be_in(const struct elf_file *file);

/* Borrows `file`. */
void go_table_read(struct go_table *table, const struct elf_file *file);
void go_table_free(struct go_table *table);

void go_table_add_symbols(const struct go_table *table, struct symbol_table *symbols);

/* Those below take offsets in the file, and return false for code that is not Go's. */

bool go_table_frame(struct go_table *table, uint64_t offset, struct go_frame *frame);

/* As inlines_find(). */
bool go_table_inlines(const struct go_table *table, uint64_t offset, struct name_list *out);

/* As inlines_find_line(). */
bool go_table_line(const struct go_table *table, uint64_t offset, uint32_t depth,
                   struct buffer *path, uint32_t *line);

/* The start of the function that a function literal was written in. */
bool go_table_parent(struct go_table *table, uint64_t offset, uint64_t *parent);

#endif
