/* Finds the callers of a sample from its registers and a copy of the top of its stack. */
#ifndef NCFLAME_SYMBOLS_UNWINDING_UNWIND_H
#define NCFLAME_SYMBOLS_UNWINDING_UNWIND_H

#include "symbols/maps.h"
#include "symbols/unwinding/backtrace.h"
#include "symbols/unwinding/expression.h"

struct register_list {
    struct registers *items;
    size_t count;
    size_t capacity;
};

/* What a sample has of a thread's user code. */
struct unwind_source {
    struct thread_state state;
    struct span chain; /* the kernel's, by frame pointers and from the leaf on; may be empty */
    bool is_precise;   /* the registers may be those from after the instruction at the pc */
    /* Gets the registers of each frame that was unwound, from the leaf on; or NULL. */
    struct register_list *registers;
};

/* Appends to `out`. An address of 0 stands for a caller that is not known. */
enum unwind_end unwind(const struct unwind_source *source, const struct maps *maps,
                       struct address_list *out);

/*
 * Whether only the link register, and no frame record, names the caller of the aarch64 code at
 * `pc`. `saved` is the return address in the record that the frame pointer leads to, or 0.
 */
bool unwind_is_frameless(const struct maps *maps, uint64_t pc, uint64_t link, uint64_t saved);

/* An aarch64 return address without the signature that pointer authentication gives it. */
uint64_t unwind_strip_signature(const struct maps *maps, uint64_t address);

#endif
