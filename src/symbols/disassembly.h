/* The instructions of a function, as objdump gives them. */
#ifndef NCFLAME_SYMBOLS_DISASSEMBLY_H
#define NCFLAME_SYMBOLS_DISASSEMBLY_H

#include "base/arena.h"
#include "base/error.h"
#include "base/memory.h"

/* A function's code in a file that has been verified. Addresses are the file's own. */
struct code_range {
    const char *path;
    uint16_t machine;
    uint64_t start;
    uint64_t end;
};

enum branch {
    BRANCH_NONE,
    BRANCH_JUMP, /* within the function */
    BRANCH_CALL, /* or a jump out of it */
};

struct instruction {
    uint64_t address;
    uint64_t target; /* of a branch; 0 if it is indirect */
    enum branch branch;
    struct span text;
    struct span callee; /* the name of a call's target; or empty */
};

/* All zeros is the empty list. */
struct instructions {
    struct instruction *items;
    size_t count;
    size_t capacity;
};

/* Appends them in order, with their texts in `texts`. `objdump` may be NULL. */
bool disassemble(struct instructions *list, struct arena *texts, struct code_range code,
                 const char *objdump, struct error *error);

#endif
