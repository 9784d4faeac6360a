/* Writing to a file descriptor. It allocates nothing, so a fatal error may use it. */
#ifndef NCFLAME_BASE_SYSTEM_DESCRIPTOR_H
#define NCFLAME_BASE_SYSTEM_DESCRIPTOR_H

#include "base/span.h"

/* Writes all of `bytes`, waiting as needed. On failure errno tells why. */
bool write_all(int fd, struct span bytes);

#endif
