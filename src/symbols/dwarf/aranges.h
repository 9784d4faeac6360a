/* The section .debug_aranges: the code of each unit, known without reading the unit. */
#ifndef NCFLAME_SYMBOLS_DWARF_ARANGES_H
#define NCFLAME_SYMBOLS_DWARF_ARANGES_H

#include "base/id_map.h"
#include "symbols/symbol_table.h"

struct aranges {
    struct id_map set_of;    /* by the offset of a unit's header */
    ARRAY(struct span) sets; /* each has pairs of a start and a length, in 64-bit words */
};

/* Borrows `section`. Leaves out the units that it describes in another form, or twice. */
struct aranges aranges_read(struct span section);

/* Adds a unit's ranges from `first_code` on, with these flags. False if it is not described. */
bool aranges_add(const struct aranges *aranges, uint64_t unit, uint64_t first_code,
                 struct symbol_table *table, uint32_t flags);

void aranges_free(struct aranges *aranges);

#endif
