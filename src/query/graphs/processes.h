/* In which process each function runs, where the stacks start with several. */
#ifndef NCFLAME_QUERY_GRAPHS_PROCESSES_H
#define NCFLAME_QUERY_GRAPHS_PROCESSES_H

#include "query/analysis.h"

struct function_process {
    uint32_t name;   /* of the process that has most of its weight */
    uint32_t others; /* that have some */
    uint64_t weight;
};

/* By the function's name; NULL unless there are several processes. The caller frees it. */
struct function_process *processes_of_functions(const struct analysis *analysis,
                                                enum measure measure);

#endif
