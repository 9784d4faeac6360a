/* What a frame means to the queries. It is set once, when the frame is made, from one table. */
#ifndef NCFLAME_MODEL_FRAME_FLAGS_H
#define NCFLAME_MODEL_FRAME_FLAGS_H

#include "base/span.h"

/* The frame of an address that lies in no module. */
#define UNKNOWN_NAME "[unknown]"

/* The frame that stands for the callers of a stack that was cut short. */
#define TRUNCATED_NAME "[truncated]"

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
    FRAME_LOCK = 1 << 11,        /* a wait in it is for a lock */
    FRAME_INTERPRETER = 1 << 12, /* runs the code of a script */
    FRAME_SCRIPT = 1 << 13,      /* a function of that script, among native frames */
};

/* The flags that only a function of the kernel can have. */
#define KERNEL_FRAME_FLAGS (FRAME_INTERRUPT | FRAME_SCHEDULER | FRAME_IDLE_LOOP)

/* All but FRAME_KERNEL, which no name tells. */
unsigned frame_flags_of_name(struct span name);

#endif
