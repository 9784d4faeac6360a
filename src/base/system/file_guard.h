/*
 * Tells whether a mapped file has been overwritten, cheaply enough to ask at every use. Reading a
 * file that has shrunk gives zeros and no SIGBUS, so ask afterwards whether what was read counts.
 */
#ifndef NCFLAME_BASE_SYSTEM_FILE_GUARD_H
#define NCFLAME_BASE_SYSTEM_FILE_GUARD_H

#include <sys/stat.h>

#include "base/buffer.h"

/* All zeros guards nothing, and holds. */
struct file_guard {
    void *head; /* the first page, as the file has it now */
    struct buffer old_head;
    void *canary; /* a private copy of the last page, which the kernel drops on truncation */
};

/* False if the file is empty, cannot be mapped, or no longer has this status. */
bool file_guard_open(struct file_guard *guard, int fd, const struct stat *status);

bool file_guard_holds(const struct file_guard *guard);

void file_guard_close(struct file_guard *guard);

#endif
