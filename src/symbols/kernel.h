/* The symbols of the kernel that was recorded, and of no other. */
#ifndef NCFLAME_SYMBOLS_KERNEL_H
#define NCFLAME_SYMBOLS_KERNEL_H

#include "model/module.h"
#include "symbols/elf_file.h"
#include "symbols/origin.h"
#include "symbols/symbol_table.h"

/* The symbols of one kallsyms or vmlinux file. */
struct kernel_table {
    bool sought;
    bool is_cached;
    enum module_state state;
    struct symbol_table symbols;
    struct buffer text;    /* of kallsyms, with each name ended by a NUL */
    struct elf_file image; /* or vmlinux */
    uint64_t shift;        /* from recorded addresses to these */
    uint64_t code_end;     /* this and the next are 0 unless kallsyms has them */
    uint64_t data_end;
};

/* All zeros, with the origin set, is a kernel of which nothing is known. */
struct kernel {
    const struct origin *origin;
    /* The kernel moves at each boot, so perf records where one symbol was. */
    char landmark[16];
    uint64_t landmark_address; /* 0 if it was hidden */
    uint64_t end;              /* of its mapping */
    struct kernel_table core;
    struct kernel_table modules; /* they move apart from it, so this must be of the same boot */
};

/* The symbol at a recorded address in `module`, such as "[ext4]", or for NULL in the core. */
const struct symbol *kernel_symbol(struct kernel *kernel, const char *module, uint64_t address);

/* Keeps the running kernel's symbols in perf's cache, if they were used. */
bool kernel_add_to_cache(const struct kernel *kernel);

void kernel_free(struct kernel *kernel);

#endif
