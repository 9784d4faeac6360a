/* Turns the stack traces and threads of one JFR chunk into the profile's. */
#ifndef NCFLAME_FORMATS_JFR_STACKS_H
#define NCFLAME_FORMATS_JFR_STACKS_H

#include "formats/context.h"
#include "formats/jfr/values.h"

/* Set the first two members and zero the rest. */
struct jfr_stacks {
    struct reader_context *context;
    struct jfr_values *values;
    struct id_map known; /* what each constant was turned into */
    struct frame_list path;
    struct frame_list locations;
    struct buffer name;
    struct buffer module;
    bool incomplete; /* the last stack, or one of its methods, was missing from the chunk */
};

void jfr_stacks_free(struct jfr_stacks *stacks);

uint32_t jfr_stack(struct jfr_stacks *stacks, struct jfr_value trace);

/* NO_ID if the thread is missing. */
uint32_t jfr_thread(struct jfr_stacks *stacks, struct jfr_value thread, int64_t pid);

#endif
