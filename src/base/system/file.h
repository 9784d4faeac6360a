/* Files that an input or the user names, and which may therefore be anything. */
#ifndef NCFLAME_BASE_SYSTEM_FILE_H
#define NCFLAME_BASE_SYSTEM_FILE_H

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/error.h"

/* A descriptor for reading, or -1. Only a regular file is opened: a device might act on it. */
int file_open_regular(const char *path, struct stat *status);

/* Appends what is left to read of `fd`, up to `most` bytes. */
void file_read_rest(int fd, struct buffer *out, size_t most);

/* Sets `out` to the content of a regular file, up to `most` bytes. False if there is none. */
bool file_read(const char *path, struct buffer *out, size_t most);

/* Follows symbolic links, even to nothing, so that the file can be replaced and the links stay. */
void file_resolve_links(struct buffer *path);

bool file_is_same(const struct stat *a, const struct stat *b);

/* When a file was made, in nanoseconds since 1970; 0 if that is not known. As for openat(). */
int64_t file_birth(int folder, const char *path);

/* Whether two paths lead to one file, which need not exist yet. */
bool file_is_same_path(const char *a, const char *b);

/* Whether `path`, or the folder where it would be made or replaced, is writable. Sets errno. */
bool file_can_write(const char *path);

/* Whether `path` leads to a regular file, other than by naming a descriptor. */
bool file_would_be_replaced(const char *path);

/* Renames such a file, if there is one, to NAME.old. Sets errno. */
bool file_set_aside(const char *path);

/* Says why that failed. `reason` is its errno. */
bool file_fail_to_set_aside(const char *path, int reason, struct error *error);

/* What errno means for a failed write. */
const char *file_write_failure(int reason);

/* Takes an ending off a file's name, whatever its case. */
bool file_drop_ending(struct span *name, const char *ending);

/* Whether `fd` is one of the kernel's reports, as in /proc and /sys. */
bool file_is_kernel_report(int fd);

static inline int64_t nanoseconds_of(struct timespec time)
{
    return time.tv_sec < INT64_MAX / 1000000000 && time.tv_sec >= 0
               ? (int64_t)time.tv_sec * 1000000000 + time.tv_nsec
               : 0;
}

#endif
