/*
 * Gathers the stack of a `perf script` sample from its frame lines, which are the bulk of the text.
 * Most lines, symbols and stacks are repeats, so each is remembered, and worked out only once.
 */
#ifndef NCFLAME_FORMATS_PERF_TEXT_STACK_H
#define NCFLAME_FORMATS_PERF_TEXT_STACK_H

#include "base/memo.h"
#include "formats/perf_text/names.h"

struct perf_stack {
    struct perf_namer namer;
    struct frame_list frames;    /* so far, from the leaf */
    struct frame_list locations; /* of those, as far as any has one */
    bool java;                   /* the sample is of a JVM */
    bool last_had_module;

    struct fingerprint_secret secret;
    struct memo lines;               /* the frame, doubled, plus one if the line names a module */
    struct memo symbols;             /* the frame */
    struct memo stacks;              /* by frames */
    uint16_t recent_leaves[1 << 14]; /* bits of the keys of lines that were not kept */
};

/* Adds the frames of `raw`, a line with its line end. False if it is no frame line. */
bool perf_stack_add_line(struct perf_stack *stack, struct span raw);

/*
 * Takes frame lines that start with a tab off `lines`, which end in LF, faster than one by one, and
 * returns their number. Stops at anything else, and after the line that makes more than
 * `most_frames`.
 */
size_t perf_stack_take_lines(struct perf_stack *stack, struct span *lines, size_t most_frames);

/* Gives the frame at `index` a location, unless it has one. */
void perf_stack_locate(struct perf_stack *stack, size_t index, uint32_t location);

/* The stack in the profile that is made of `root` and the frames. */
uint32_t perf_stack_find(struct perf_stack *stack, struct reader_context *context, uint32_t root);

/* Forgets what it has remembered, because the profile's ids change. */
void perf_stack_forget(struct perf_stack *stack);

void perf_stack_free(struct perf_stack *stack);

#endif
