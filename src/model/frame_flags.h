/* What a frame means to the queries. It is set once, when the frame is made, from one table. */
#ifndef NCFLAME_MODEL_FRAME_FLAGS_H
#define NCFLAME_MODEL_FRAME_FLAGS_H

#include "base/span.h"

/* The frame of an address that lies in no module. */
#define UNKNOWN_NAME "[unknown]"

/* The frame that stands for the callers of a stack that was cut short. */
#define TRUNCATED_NAME "[truncated]"

/* CPU time that the kernel counted, and no sample saw. */
#define UNSAMPLED_NAME "[unsampled]"

/* What ncflame's recorder shows of CPython itself, and the module that those frames have. */
#define PYTHON_UNNAMED_NAME "[unknown Python functions]"
#define PYTHON_INTERPRETER_NAME "[Python interpreter]"
#define PYTHON_COLLECTOR_NAME "[garbage collector]"
#define PYTHON_GIL_NAME "[waiting for the GIL]"
#define PYTHON_LOCK_NAME "[Python lock]"
#define PYTHON_MODULE "python"

/* How V8 profiles name the time in which nothing ran. */
#define IDLE_NAME "(idle)"

enum frame_flag {
    FRAME_UNKNOWN = 1 << 0, /* UNKNOWN_NAME; a nameless function of a known module is not */
    FRAME_NAMELESS_LIBRARY = 1 << 1,
    FRAME_TRUNCATED = 1 << 2,
    FRAME_KERNEL = 1 << 3,    /* with a name or without */
    FRAME_INTERRUPT = 1 << 4, /* where one comes in, or work that one put off */
    FRAME_SCHEDULER = 1 << 5, /* or the tracing of it */
    FRAME_STARTUP = 1 << 6,   /* runs before main(), or before a thread's own function */
    FRAME_MAIN = 1 << 7,
    FRAME_IDLE_LOOP = 1 << 8,    /* the kernel's */
    FRAME_IDLE_TASK = 1 << 9,    /* if it is the root of a stack */
    FRAME_IDLE_SCRIPT = 1 << 10, /* likewise */
    FRAME_INTERPRETER = 1 << 11, /* runs the code of a script */
    FRAME_SCRIPT = 1 << 12,      /* a function of that script, among native frames */

    /* What a wait in the function is for. */
    FRAME_WAIT_LOCK = 1 << 13,
    FRAME_WAIT_CONDITION = 1 << 14,
    FRAME_WAIT_SLEEP = 1 << 15,
    FRAME_WAIT_DISK = 1 << 16,
    FRAME_WAIT_READ = 1 << 17,
    FRAME_WAIT_WRITE = 1 << 18,
    FRAME_WAIT_POLL = 1 << 19,
    FRAME_WAIT_CHILD = 1 << 20, /* the end of a process */
    FRAME_WAIT_JOIN = 1 << 21,  /* the end of a thread */

    FRAME_AWAITS_WORK = 1 << 22,  /* where a pool or an event loop waits for something to do */
    FRAME_FUTEX = 1 << 23,        /* or syscall(), by which programs reach one */
    FRAME_RUNTIME_WAIT = 1 << 24, /* builds its own kind of wait on a lock or a condition */
    FRAME_KERNEL_WAIT = 1 << 25,  /* its kind of wait holds only for the kernel's function */

    FRAME_UNSAMPLED = 1 << 26,
};

#define FRAME_WAIT_KINDS                                                           \
    (FRAME_WAIT_LOCK | FRAME_WAIT_CONDITION | FRAME_WAIT_SLEEP | FRAME_WAIT_DISK | \
     FRAME_WAIT_READ | FRAME_WAIT_WRITE | FRAME_WAIT_POLL | FRAME_WAIT_CHILD | FRAME_WAIT_JOIN)

#define FLAG_SLOTS 2048
#define MOST_FLAG_ROWS 255

/* Lists the rows of the table that a name may match, each as its number plus one. */
struct flag_index {
    bool is_filled;
    uint8_t first[FLAG_SLOTS];
    uint8_t next[MOST_FLAG_ROWS];
};

/* All but FRAME_KERNEL, which no name tells. `index` is all zeros at first. */
unsigned frame_flags_of_name(struct span name, struct flag_index *index);

/* Drops those that only a function of the kernel can have. */
unsigned frame_flags_outside_kernel(unsigned flags);

#endif
