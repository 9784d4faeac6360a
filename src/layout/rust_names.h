/* Rust's legacy names, as a demangler for C++ leaves them: "_$LT$a..B$GT$::f::h0123456789abcdef".
 */
#ifndef NCFLAME_LAYOUT_RUST_NAMES_H
#define NCFLAME_LAYOUT_RUST_NAMES_H

#include "base/buffer.h"

bool rust_name_is_legacy(struct span name);

/* Appends "<a::B>::f". Returns false, and appends nothing, for any other kind of name. */
bool rust_name_tidy(struct buffer *out, struct span name);

#endif
