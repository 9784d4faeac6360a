/* Single waits, which an average would hide. */
#ifndef NCFLAME_QUERY_TIME_WAIT_LIST_H
#define NCFLAME_QUERY_TIME_WAIT_LIST_H

#include "query/time/timing.h"
#include "query/time/wait_reason.h"

/* The heading of the waits that rank last. */
#define INTENDED_WAITS "Sleeps, joins and idle threads"

struct wait {
    int64_t start; /* both as far as the time range takes it */
    int64_t length;
    int64_t run_queue; /* the part of `length` after the waking; or NO_TIME */
    uint32_t sample;
    uint32_t count;   /* of the waits that it is the longest of */
    unsigned kind;    /* see wait_kind() */
    bool is_intended; /* a sleep, a join, or a wait of an idle thread */
};

/* The longest first, and intended waits after the rest. */
struct wait_list {
    struct wait *items;
    size_t count;
    size_t capacity;
    size_t hidden; /* waits that are left out because their threads are idle */
};

/* Frames, the innermost first. */
struct frame_path {
    uint32_t *items;
    size_t count;
    size_t capacity;
};

/* Fails with the remedy if no waits were recorded. */
bool wait_list_check(const struct profile *profile, struct error *error);

/* Those of the main side; if the search is active, only those with a match in their stack. */
void wait_list_build(struct wait_list *list, const struct analysis *analysis,
                     const struct search *search);

/* Only the longest for each thread, state, reason and place. */
void wait_list_build_grouped(struct wait_list *list, const struct analysis *analysis);

/* The wait that caused a snapshot, if that is the only input and the query takes it; or NULL. */
const struct sample *wait_of_trigger(const struct analysis *analysis);

/* The stack of a wait or a waker as the query reshapes it. Replaces what `path` holds. */
void wait_path(struct frame_path *path, const struct analysis *analysis, uint32_t stack);

/*
 * The index in a path of the frame that it is known by: the user's innermost function, or else
 * a script's, or else the innermost outside the kernel. NOT_FOUND if it holds no code.
 */
size_t wait_place(const struct analysis *analysis, const struct frame_path *path);

/* The name of that frame in the path of a stack; empty if there is none. */
struct span wait_place_name(const struct analysis *analysis, uint32_t stack);

/* Such as "in read_state". */
struct whereabouts {
    const char *word; /* with a space on each side; empty if the name is */
    struct span name;
};

/*
 * Where the waker of a wait was, which must have one. A function that ends by unlocking has left
 * the stack by then. If only the thread's outermost function remains, the call that it spent most
 * of the wait in is named with "after".
 */
struct whereabouts wait_waker_place(const struct analysis *analysis, const struct sample *wait);

#endif
