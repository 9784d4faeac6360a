/* What the code in an address space says about who calls whom. */
#ifndef NCFLAME_SYMBOLS_UNWINDING_CALLS_H
#define NCFLAME_SYMBOLS_UNWINDING_CALLS_H

#include "symbols/maps.h"
#include "symbols/unwinding/instructions.h"

/* The addresses of a function's code. All zeros if they are not known. */
struct extent {
    uint64_t start;
    uint64_t end; /* excluded */
};

/* How well a word fits as a function's return address, from worst to best. */
enum fit {
    FIT_NONE,      /* no call precedes it */
    FIT_TAIL_CALL, /* a call of another function does, which would have had to jump on */
    FIT_POSSIBLE,  /* an indirect call does, or code that cannot be read */
    FIT_EXACT,     /* a call of that function does */
};

struct extent calls_function_at(const struct maps *maps, uint64_t address);

struct instruction calls_instruction_at(const struct maps *maps, uint64_t address);

/* Where the direct call before a return address leads; 0 if there is none. */
uint64_t calls_target(const struct maps *maps, uint64_t return_address);

/* `callee` is any address in the function. */
enum fit calls_fit(const struct maps *maps, uint64_t return_address, uint64_t callee);

/*
 * Steps through the calls in `*caller` that may lead to `callee` without a tail call: moves its
 * start to the next one's return address. FIT_NONE at the end.
 */
enum fit calls_next(const struct maps *maps, struct extent *caller, uint64_t callee);

#endif
