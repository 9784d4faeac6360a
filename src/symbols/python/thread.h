/* Walks the frames of a thread in a running interpreter. Its memory is not trusted. */
#ifndef NCFLAME_SYMBOLS_PYTHON_THREAD_H
#define NCFLAME_SYMBOLS_PYTHON_THREAD_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/memory.h"
#include "symbols/python/layout.h"

struct python_thread {
    const struct python_layout *layout;
    uint64_t runtime; /* the address of _PyRuntime */
    pid_t tid;
    pid_t own_tid;        /* in its own namespace */
    uint64_t state;       /* where its PyThreadState was last found; or 0 */
    uint64_t robust_list; /* its address, as of then; or 0 */
};

/* A call that is under way; or, without code, the end of the calls that share a native frame. */
struct python_frame {
    uint64_t code;
    int64_t offset;  /* of its instruction, in bytes */
    uint64_t anchor; /* for such an end: an address within that native frame */
};

struct python_stack {
    ARRAY(struct python_frame) frames; /* from the innermost on */
    bool is_cut;
};

/* Whether the interpreter knows the thread now. The thread may be running. */
bool python_thread_is_known(struct python_thread *thread);

/* Of a thread that does not run. False if its frames are being linked, or make no sense. */
bool python_thread_walk(struct python_thread *thread, struct python_stack *stack);

#endif
