/* Where and when a recording was made, which decides the files that may be trusted to name it. */
#ifndef NCFLAME_SYMBOLS_ORIGIN_H
#define NCFLAME_SYMBOLS_ORIGIN_H

#include "symbols/file_copies.h"

/* Strings are borrowed, and NULL if the option is not given. */
struct symbol_options {
    const char *symfs;
    const char *kallsyms;
};

/* What is not known is NULL or 0. */
struct origin {
    struct symbol_options options;
    const char *host;
    const char *release;      /* of the kernel */
    const char *architecture; /* as uname() gives it */
    struct build_id kernel;
    int64_t ended; /* at the latest, in nanoseconds since 1970; 0 while it still arrives */
    struct file_copies *copies;
    bool wants_lines; /* otherwise DWARF is opened without them */
};

/* False only if the recording names another host or architecture. */
bool origin_may_be_here(const struct origin *origin);

/* Whether the recording names the kernel that is running, by its build id or else its release. */
bool origin_has_this_kernel(const struct origin *origin);

/* Whether the recording ended after this machine was started. */
bool origin_is_since_boot(const struct origin *origin);

struct build_id running_kernel_id(void);

/* Sets `out` to `path` on the recorded machine, as seen from here. */
void origin_path(struct buffer *out, const struct origin *origin, struct span path);

#endif
