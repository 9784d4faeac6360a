/* The parts of a symbol that tools add to a function's name. */
#ifndef NCFLAME_MODEL_SYMBOL_H
#define NCFLAME_MODEL_SYMBOL_H

#include "base/span.h"

/* How V8 profiles name a function without a name. */
#define ANONYMOUS_NAME "(anonymous)"

/* The letter of a final mark such as "_[k]" or "_[j]", or NUL. */
char symbol_mark(struct span name);

struct span symbol_unmarked(struct span name);

/* Without what changes from one build to the next: Rust's hash, ".part.0", ".llvm.123" and such. */
struct span symbol_without_suffixes(struct span name);

/* A name that holds a line: py-spy's "f (a.py:12)", rbspy's "f - a.rb:12", Austin's "a.py:f:12". */
struct named_line {
    struct span before; /* the name up to the colon of the line */
    struct span after;  /* and from the end of its digits on */
    struct span file;
    uint32_t line;
};

bool symbol_has_line(struct span name, struct named_line *found);

#endif
