/* The parts of a symbol that tools add to a function's name. */
#ifndef NCFLAME_MODEL_SYMBOL_H
#define NCFLAME_MODEL_SYMBOL_H

#include "base/span.h"

/* The letter of a final mark such as "_[k]" or "_[j]", or NUL. */
char symbol_mark(struct span name);

struct span symbol_unmarked(struct span name);

/* Without what changes from one build to the next: Rust's hash, ".part.0", ".llvm.123" and such. */
struct span symbol_without_suffixes(struct span name);

#endif
