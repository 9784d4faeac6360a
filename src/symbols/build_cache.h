/* perf's cache of the files that were recorded, by build id: ~/.debug. */
#ifndef NCFLAME_SYMBOLS_BUILD_CACHE_H
#define NCFLAME_SYMBOLS_BUILD_CACHE_H

#include "symbols/origin.h"

/*
 * Sets `out` to the next place where an entry may be, counting in `next` from zero; false when
 * there are no more. `entry` is "elf", "debug", "vdso" or "kallsyms".
 */
bool build_cache_next(struct buffer *out, const struct origin *origin, struct build_id id,
                      const char *entry, unsigned *next);

/*
 * Keeps `content` as an entry of the file that was at `path`, unless the cache has it. On failure
 * errno tells why.
 */
bool build_cache_add(struct span path, struct build_id id, const char *entry, struct span content);

#endif
