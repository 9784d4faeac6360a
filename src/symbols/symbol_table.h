/* Named ranges of addresses, which may overlap. */
#ifndef NCFLAME_SYMBOLS_SYMBOL_TABLE_H
#define NCFLAME_SYMBOLS_SYMBOL_TABLE_H

#include "base/memory.h"
#include "base/span.h"

struct symbol {
    uint64_t start;
    uint64_t end;     /* excluded */
    const char *name; /* borrowed */
    uint32_t order;   /* in which they were added */
    uint32_t flags;   /* the owner's */
};

/* All zeros is the empty table. */
struct symbol_table {
    ARRAY(struct symbol) symbols;
    size_t sorted;   /* so many at the start are; the rest are searched one by one */
    uint64_t *reach; /* by sorted symbol: the largest end up to it */
};

void symbol_table_add(struct symbol_table *table, uint64_t start, uint64_t end, const char *name,
                      uint32_t flags);

/* Also ends each symbol that has one of the `open_ended` flags where the next starts, if sooner. */
void symbol_table_sort(struct symbol_table *table, uint32_t open_ended);

/* Whether `a` is a better name than `b` for an address in both. */
typedef bool symbol_preference(const struct symbol *a, const struct symbol *b);

/* The one that was added last. */
symbol_preference symbol_is_newer;

/* The best symbol that holds `address`, or NULL. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address,
                                       symbol_preference *is_better);

/* The start of the first symbol of this name, or 0. Takes time in proportion to the table. */
uint64_t symbol_table_address_of(const struct symbol_table *table, const char *name);

void symbol_table_free(struct symbol_table *table);

#endif
