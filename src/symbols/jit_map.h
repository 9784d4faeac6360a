/* The names that a JIT compiler writes to /tmp/perf-PID.map: "START SIZE NAME" on each line. */
#ifndef NCFLAME_SYMBOLS_JIT_MAP_H
#define NCFLAME_SYMBOLS_JIT_MAP_H

#include "base/arena.h"
#include "symbols/origin.h"
#include "symbols/symbol_table.h"

/* All zeros is a map that has not been read. */
struct jit_map {
    struct symbol_table table;
    struct arena names;
    struct buffer container_path; /* which can be told only while the process lives */

    uint64_t size;            /* that has been read */
    struct buffer last_bytes; /* of those, by which a file that was written anew is told */
    struct buffer partial_line;
};

/* Takes the next bytes of the file. Lines that make no sense are skipped. */
void jit_map_feed(struct jit_map *map, struct span bytes);

/* Reads what the file of a process has gained. Returns whether that was anything. */
bool jit_map_update(struct jit_map *map, int32_t pid, const struct origin *origin);

/* The name at an address, or NULL. Memory is reused, and the map has no times, so the last wins. */
const char *jit_map_find(const struct jit_map *map, uint64_t address);

void jit_map_free(struct jit_map *map);

#endif
