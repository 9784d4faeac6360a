/* The few machine instructions that unwinding has to recognise. */
#ifndef NCFLAME_SYMBOLS_UNWINDING_INSTRUCTIONS_H
#define NCFLAME_SYMBOLS_UNWINDING_INSTRUCTIONS_H

#include "symbols/elf_file.h"

enum instruction_kind {
    INSTRUCTION_OTHER, /* whose length is not known */
    INSTRUCTION_DIRECT_CALL,
    INSTRUCTION_INDIRECT_CALL,
    INSTRUCTION_RETURN,
    INSTRUCTION_PUSH,       /* of a register */
    INSTRUCTION_GROW,       /* moves the stack pointer by a known distance, which may be 0 */
    INSTRUCTION_MOVE_STACK, /* moves it in another way */
    INSTRUCTION_SET_FRAME,  /* copies it to the frame pointer */
};

struct instruction {
    enum instruction_kind kind;
    uint8_t length;
    uint8_t pushed;   /* the register's DWARF number */
    int32_t distance; /* from a call's end to its target; or by which the stack grows */
};

/* The x86 instruction that starts at an offset in the file. */
struct instruction instruction_at(const struct elf_file *file, uint64_t offset);

/* The x86 or aarch64 call that ends there, or INSTRUCTION_OTHER. */
struct instruction instruction_call_before(const struct elf_file *file, uint64_t offset);

#endif
