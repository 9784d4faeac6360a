/* perf's cache of the files that were recorded, by build id: ~/.debug. */
#ifndef NCFLAME_SYMBOLS_BUILD_CACHE_H
#define NCFLAME_SYMBOLS_BUILD_CACHE_H

#include "symbols/elf_file.h"
#include "symbols/origin.h"

/*
 * Sets `out` to the next place where an entry may be, counting in `next` from zero; false when
 * there are no more. `entry` is "elf", "debug", "vdso" or "kallsyms".
 */
bool build_cache_next(struct buffer *out, const struct origin *origin, struct build_id id,
                      const char *entry, unsigned *next);

/* Opens an entry that is a whole ELF file with this id. */
bool build_cache_open(struct elf_file *file, const struct origin *origin, struct build_id id,
                      const char *entry);

/* Whether an open entry has the date of its build. Unless perf links it, it has that of the copy.
 */
bool build_cache_has_date(const struct elf_file *file);

/*
 * Keeps `file` as an entry of the program that was at `path`, unless the cache has a sound copy. On
 * failure errno tells why.
 */
bool build_cache_add_file(struct span path, struct build_id id, const char *entry,
                          const struct elf_file *file);

/* The same for a text, which replaces what the cache has. */
bool build_cache_set_text(struct span path, struct build_id id, const char *entry,
                          struct span text);

#endif
