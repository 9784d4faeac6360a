/* Just enough of the layout of a perf.data file to rescue one that perf would refuse whole. */
#ifndef NCFLAME_LOAD_PERF_REPAIR_H
#define NCFLAME_LOAD_PERF_REPAIR_H

#include <stdbool.h>

enum perf_file_state {
    PERF_FILE_WHOLE,
    PERF_FILE_CUT,        /* it is shorter than its header says */
    PERF_FILE_UNFINISHED, /* perf record has not written the final header */
};

enum perf_file_state perf_file_check(int fd);

/* Rewrites the header to describe only what is there. False if that is not even one record. */
bool perf_file_repair(int fd);

#endif
