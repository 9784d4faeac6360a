/* The functions that an ELF file names. The names last as long as the file is open. */
#ifndef NCFLAME_SYMBOLS_ELF_SYMBOLS_H
#define NCFLAME_SYMBOLS_ELF_SYMBOLS_H

#include "symbols/elf_file.h"
#include "symbols/symbol_table.h"

enum symbol_flag {
    SYMBOL_GLOBAL = 1,
    SYMBOL_WEAK = 2,
    SYMBOL_UNSIZED = 4,    /* it reaches to the next, or to the end of its section */
    SYMBOL_STUB = 8,       /* in the PLT; its name is that of its target, or empty */
    SYMBOL_IN_MODULE = 16, /* of the kernel */
};

/* Adds those of .symtab and .dynsym. Returns whether there is a .symtab. */
bool elf_symbols_add(struct symbol_table *table, const struct elf_file *file);

/* What the file itself defines under this name in .dynsym; all zeros if nothing. */
GElf_Sym elf_symbols_export(const struct elf_file *file, const char *name);

/* Fills and sorts `stubs` with those of the PLT. `table` has the functions, and is sorted. */
void elf_symbols_add_stubs(struct symbol_table *stubs, const struct symbol_table *table,
                           const struct elf_file *file);

/* The innermost symbol at `address`, and among its aliases the one that perf shows; or NULL. */
const struct symbol *elf_symbols_find(const struct symbol_table *table, uint64_t address);

#endif
