/* Cuts a main thread's copy of the stack where its frames end. Above them lie only the arguments,
 * the environment and random padding, which are often most of the copy. */
#ifndef NCFLAME_RECORD_SAMPLERS_STACK_TOP_H
#define NCFLAME_RECORD_SAMPLERS_STACK_TOP_H

#include "formats/perf_data/records.h"

/* Of one process. All zeros is not known. */
struct stack_top {
    uint64_t address;   /* of argc */
    uint64_t arguments; /* what argv[0] points to */
    uint64_t next_look; /* on the samples' clock */
};

/* Leaves the copy whole unless it shows the argv[0] of the program that `top` was read from. */
void stack_top_cut(struct stack_top *top, struct perf_sample *sample, uint64_t register_mask);

#endif
