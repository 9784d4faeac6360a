/* The addresses that unwinding finds, and why it ended. */
#ifndef NCFLAME_SYMBOLS_UNWINDING_BACKTRACE_H
#define NCFLAME_SYMBOLS_UNWINDING_BACKTRACE_H

#include <stddef.h>
#include <stdint.h>

/* An address within the instruction that each frame was at, from the leaf on. */
struct address_list {
    uint64_t *items;
    size_t count;
    size_t capacity;
};

enum unwind_end {
    UNWIND_WHOLE,
    UNWIND_OUTGROWN, /* the stack is larger than its copy */
    UNWIND_LOST,     /* no rule and no frame pointer leads on */
};

#endif
