/* The distribution's package of a file, and how to get its debug symbols. */
#ifndef NCFLAME_SYMBOLS_DWARF_PACKAGE_H
#define NCFLAME_SYMBOLS_DWARF_PACKAGE_H

#include <stdbool.h>

#include "base/buffer.h"

/* Whether a file at this path is the distribution's, and so not the user's to rebuild. */
bool package_may_own(struct span path);

/*
 * Appends the command that installs the symbols of the file at `path`, and where they come from.
 * False if dpkg knows no such file. It reads the lists of all packages.
 */
bool package_append_install(struct buffer *out, struct span path);

#endif
