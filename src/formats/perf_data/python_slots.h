/*
 * Finds the function that a native frame of the evaluator runs, from a copy of the stack alone.
 * Before 3.11 each call has such a frame, which holds its code object in a place that is the same
 * throughout a build. Code objects do not change, so they can be read after the sample.
 */
#ifndef NCFLAME_FORMATS_PERF_DATA_PYTHON_SLOTS_H
#define NCFLAME_FORMATS_PERF_DATA_PYTHON_SLOTS_H

#include "symbols/python/code.h"
#include "symbols/unwinding/unwind.h"

enum {
    PYTHON_PLACES = REGISTERS + 64, /* the registers, and then words from the stack pointer on */
};

/* What has been learnt of one build. All zeros at first. */
struct python_slots {
    uint8_t votes[PYTHON_PLACES][PYTHON_PLACES];
    unsigned trials;
    unsigned code_place;
    unsigned constants_place;
    uint64_t frame_size; /* 0 until the places are known */
};

struct evaluator_frame {
    const struct python_layout *layout;
    pid_t pid;
    struct thread_state state; /* with the frame's own registers */
    uint64_t size;
};

/* Learns from a frame that is in a call, unless the places are known. */
void python_slots_learn(struct python_slots *slots, struct python_codes *codes,
                        struct evaluator_frame frame);

/* NULL if it cannot be told. */
const struct python_code *python_slots_find(const struct python_slots *slots,
                                            struct python_codes *codes,
                                            struct evaluator_frame frame);

#endif
