/* Reads a JIT map while it grows and after it is written anew, and checks the names it gives. */
#include "symbols/jit_map.h"

#include <unistd.h>

#include "base/hash.h"
#include "base/system/descriptor.h"
#include "targets.h"

#define MOST_PROBES 16U

static const struct origin origin = {.options.symfs = "/symfs"};

static const char *last_name_at(const struct symbol_table *table, uint64_t address)
{
    for (size_t i = table->symbols.count; i-- > 0;) {
        if (table->symbols.items[i].start <= address && address < table->symbols.items[i].end)
            return table->symbols.items[i].name;
    }
    return NULL;
}

/* Compares it with a plain search in a map that got all the text at once, and was never sorted. */
static void check_names(const struct jit_map *map, struct span text, uint32_t dice)
{
    struct jit_map plain = {0};
    jit_map_feed(&plain, text);
    size_t count = plain.table.symbols.count;
    require(map->table.symbols.count == count, "each line is read once");
    for (size_t i = 0; i < MIN(count, MOST_PROBES); i++) {
        struct symbol symbol = plain.table.symbols.items[(dice + i) % count];
        uint64_t edges[] = {symbol.start - 1, symbol.start, symbol.end - 1, symbol.end};
        for (size_t k = 0; k < COUNT_OF(edges); k++)
            require(span_equal(span_of(jit_map_find(map, edges[k])),
                               span_of(last_name_at(&plain.table, edges[k]))),
                    "the last entry that holds an address names it");
    }
    jit_map_free(&plain);
}

void fuzz_jit_map(struct span bytes, uint32_t dice)
{
    struct jit_map map = {0};
    int fd = file_in_memory(SPAN(""));
    size_t block = 1 + bytes.length / 8 + dice % 64;
    files_redirect(fd);
    for (struct span rest = bytes; rest.length; rest = span_from(rest, block)) {
        lseek(fd, 0, SEEK_END);
        require(write_all(fd, span_head(rest, block)), "the map can grow");
        jit_map_update(&map, 1, &origin);
        if (hash_pair(dice, (uint32_t)rest.length) % 4 == 0)
            symbol_table_sort(&map.table, 0); /* as happens by itself to longer maps */
    }
    check_names(&map, bytes, dice);
    close(fd);

    fd = file_in_memory(span_from(bytes, block));
    files_redirect(fd);
    jit_map_update(&map, 1, &origin);
    files_redirect(-1);
    close(fd);
    jit_map_free(&map);
}
