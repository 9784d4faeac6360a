#include "symbols/symbol_table.h"

void symbol_table_add(struct symbol_table *table, uint64_t start, uint64_t end, const char *name,
                      uint32_t flags)
{
    ARRAY_PUSH(table->symbols,
               (struct symbol){start, end, name, (uint32_t)table->symbols.count, flags});
}

static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->order, b->order);
}

static bool is_sorted(const struct symbol_table *table)
{
    for (size_t i = 1; i < table->symbols.count; i++) {
        if (table->symbols.items[i].start < table->symbols.items[i - 1].start)
            return false;
    }
    return true;
}

void symbol_table_sort(struct symbol_table *table, uint32_t open_ended)
{
    if (!is_sorted(table))
        ARRAY_SORT(table->symbols, compare_symbols);
    struct symbol *symbols = table->symbols.items;
    size_t count = table->symbols.count;
    uint64_t next_start = UINT64_MAX;
    for (size_t i = count; i-- > 0;) {
        if (i + 1 < count && symbols[i + 1].start > symbols[i].start)
            next_start = symbols[i + 1].start;
        if (symbols[i].flags & open_ended)
            symbols[i].end = MIN(symbols[i].end, next_start);
    }

    free(table->reach);
    table->reach = allocate(count, sizeof *table->reach);
    for (size_t i = 0; i < count; i++)
        table->reach[i] = MAX(symbols[i].end, i ? table->reach[i - 1] : 0);
    table->sorted = count;
}

bool symbol_is_newer(const struct symbol *a, const struct symbol *b)
{
    return a->order > b->order;
}

static const struct symbol *choose(const struct symbol *best, const struct symbol *other,
                                   uint64_t address, symbol_preference *is_better)
{
    bool holds = other->start <= address && address < other->end;
    return holds && (!best || is_better(other, best)) ? other : best;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address,
                                       symbol_preference *is_better)
{
    const struct symbol *symbols = table->symbols.items;
    size_t after = 0;
    for (size_t end = table->sorted; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (symbols[middle].start <= address)
            after = middle + 1;
        else
            end = middle;
    }
    const struct symbol *best = NULL;
    for (size_t i = after; i-- > 0 && table->reach[i] > address;)
        best = choose(best, &symbols[i], address, is_better);
    for (size_t i = table->sorted; i < table->symbols.count; i++)
        best = choose(best, &symbols[i], address, is_better);
    return best;
}

uint64_t symbol_table_address_of(const struct symbol_table *table, const char *name)
{
    for (size_t i = 0; i < table->symbols.count; i++) {
        if (strcmp(table->symbols.items[i].name, name) == 0)
            return table->symbols.items[i].start;
    }
    return 0;
}

void symbol_table_free(struct symbol_table *table)
{
    ARRAY_FREE(table->symbols);
    free(table->reach);
    *table = (struct symbol_table){0};
}
