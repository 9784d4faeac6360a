/*
 * Finds the programs that were replaced during a finished recording. perf reads build ids by path
 * when it ends, so such a program has the id of its successor, and may have its inode too.
 */
#ifndef NCFLAME_FORMATS_PERF_DATA_REPLACEMENT_H
#define NCFLAME_FORMATS_PERF_DATA_REPLACEMENT_H

#include "symbols/locate.h"

/* What is not known is 0. */
struct recording_times {
    int64_t created;      /* its file, in nanoseconds since 1970 */
    int64_t first_sample; /* these two on its own clock */
    int64_t last_sample;
};

/* The mappings of a file that are of other content than it now has: those before this time. */
int64_t replacement_time(const struct mapped_file *mapped, const struct origin *origin,
                         struct recording_times times);

#endif
