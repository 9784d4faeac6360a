/* Call frame information: how to get from the registers at an address to those of the caller. */
#ifndef NCFLAME_SYMBOLS_UNWINDING_CFI_H
#define NCFLAME_SYMBOLS_UNWINDING_CFI_H

#include <elfutils/libdw.h>

#include "symbols/elf_file.h"
#include "symbols/symbol_table.h"

/* Registers have their DWARF numbers. */
enum {
    REGISTERS = 32,
    FROM_CFA = REGISTERS, /* bases that are no register */
    FROM_EXPRESSION,
};

/* A processor, as far as unwinding needs to know it. */
struct processor {
    uint16_t machine; /* as in ELF */
    uint8_t word_size;
    uint8_t stack_pointer;
    uint8_t frame_pointer;
    uint8_t return_address; /* on x86 no register, but a column that the rules have */
    uint32_t preserved;     /* across calls: bits by register */
};

/* NULL for one that cannot be unwound. */
const struct processor *processor_of(uint16_t machine);

/* A base plus an offset, or an expression; that is the value itself, or where it is saved. */
struct recipe {
    const Dwarf_Op *operations; /* under FROM_EXPRESSION; they last as long as the Dwarf_CFI */
    int32_t offset;             /* or there their count */
    uint8_t base;
    uint8_t target;
    bool in_memory;
};

struct unwind_rule {
    struct recipe cfa;
    bool is_outermost;
    bool is_signal_frame; /* so the caller was interrupted, and made no call */
    bool sets_return_address;
    bool
        only_saves; /* each recipe is a word at the CFA plus an offset from `lowest` to `highest` */
    int32_t lowest;
    int32_t highest;
    uint8_t count;
    struct recipe registers[]; /* the others keep their values */
};

/* The rule at an address, for the caller to free; or NULL. `cfi` may be NULL. */
struct unwind_rule *cfi_rule(Dwarf_CFI *cfi, uint64_t address, const struct processor *processor);

/* Adds the functions that .eh_frame describes, without names. */
void cfi_add_functions(struct symbol_table *table, const struct elf_file *file);

/*
 * elfutils before 0.181 takes the aarch64 opcode that marks a signed return address for SPARC's,
 * and overwrites the rules of x8 to x31. This gives it a copy of .eh_frame or .debug_frame without
 * that opcode. `copy` must last as long as `file`.
 */
void cfi_hide_signing(struct buffer *copy, const struct elf_file *file, bool is_eh_frame);

#endif
