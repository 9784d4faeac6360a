/*
 * A program or library with its debug file: what is at each offset in it. Each part is read when
 * it is first needed.
 */
#ifndef NCFLAME_SYMBOLS_BINARY_H
#define NCFLAME_SYMBOLS_BINARY_H

#include "symbols/dwarf/inlines.h"
#include "symbols/elf_symbols.h"
#include "symbols/go_table.h"
#include "symbols/origin.h"
#include "symbols/unwinding/cfi.h"

/* All zeros is a binary that was not found, of which nothing is known. */
struct binary {
    struct elf_file file;
    const char *path;
    const struct origin *origin;

    bool has_symbols;
    struct elf_file debug; /* or the MiniDebugInfo */
    struct symbol_table symbols;
    struct symbol_table stubs;

    bool has_dwarf;
    struct debug_info info;
    struct inlines inlines;

    bool has_go;
    struct go_table go;

    bool has_functions;
    struct symbol_table functions;

    Dwarf_CFI *cfi;
    struct buffer eh_frame; /* see cfi_hide_signing() */
    struct buffer debug_frame;
    struct id_map rule_at;
    ARRAY(void *) rules;
};

/* Takes over `file`, and borrows the rest. */
void binary_init(struct binary *binary, struct elf_file file, const char *path,
                 const struct origin *origin);
void binary_free(struct binary *binary);

/* Whether one of its files has been overwritten. From then on nothing is found in it. */
bool binary_has_changed(const struct binary *binary);

static inline struct go_table *binary_go(struct binary *binary)
{
    if (!binary->has_go)
        go_table_read(&binary->go, &binary->file);
    binary->has_go = true;
    return &binary->go;
}

/* NULL if there is none. */
const struct symbol *binary_symbol(struct binary *binary, uint64_t offset);

/* Appends the functions that are inlined there, outermost first. */
void binary_inlines(struct binary *binary, uint64_t offset, struct name_list *out);

/* See inlines_find_line(). Only if the origin wants lines. */
uint32_t binary_line(struct binary *binary, uint64_t offset, uint32_t depth, struct buffer *path);

/* Whether its debug information is compressed in a way that elfutils cannot read. */
bool binary_cannot_inflate(struct binary *binary);

/* The function that unwinding information describes there, without a name; or NULL. */
const struct symbol *binary_described_function(struct binary *binary, uint64_t offset);

/* The address where that starts; or 0. */
uint64_t binary_function_start(struct binary *binary, uint64_t offset);

/* NULL if there is none. */
const struct unwind_rule *binary_rule(struct binary *binary, uint64_t offset);

/* Whether the instruction that ends there may be a call. */
bool binary_follows_call(const struct binary *binary, uint64_t offset);

/* Keeps it in perf's cache under `entry`, with a debug file that no package provides. */
bool binary_add_to_cache(const struct binary *binary, struct build_id id, const char *entry);

#endif
