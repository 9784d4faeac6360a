/*
 * The line numbers of one unit of DWARF. libdw mixes the rows of code that the linker discarded
 * with those of the code that took its addresses, so the program is run here.
 */
#ifndef NCFLAME_SYMBOLS_DWARF_LINE_PROGRAM_H
#define NCFLAME_SYMBOLS_DWARF_LINE_PROGRAM_H

#include "symbols/symbol_table.h"

struct line_row {
    uint64_t address;
    uint32_t file; /* as the unit numbers them */
    uint32_t line;
};

/* All zeros has no lines. */
struct line_program {
    ARRAY(struct line_row) rows;
    struct symbol_table sequences; /* whose flags are indexes of their first rows */
    ARRAY(uint32_t) sequence_ends; /* by their order */
};

/* `bytes` start with the program's header. Sequences that start below `first_code` are dropped. */
void line_program_run(struct line_program *program, struct span bytes, uint64_t first_code);

/* NULL if there is none. */
const struct line_row *line_program_find(const struct line_program *program, uint64_t address);

void line_program_free(struct line_program *program);

#endif
