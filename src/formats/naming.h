/* The options that change how frames are named, for all formats. */
#ifndef NCFLAME_FORMATS_NAMING_H
#define NCFLAME_FORMATS_NAMING_H

#include "model/profile.h"

/* What code without a symbol is named after. */
enum unknown_naming {
    UNKNOWN_DEFAULT, /* its module, except in the browser */
    UNKNOWN_BY_MODULE,
    UNKNOWN_BY_FUNCTION,
};

/* Those before `no_comm` are the options of stackcollapse-perf.pl. */
struct naming {
    bool pid;
    bool tid;
    bool kernel;
    bool jit;
    bool addrs;
    bool no_comm; /* no frame for the process */
    enum unknown_naming unknown;
};

/*
 * A function's name with the mark that --kernel or --jit asks for, and spelled so that folded text
 * can hold it: ';' becomes ':'. It is made in `scratch` if it differs.
 */
struct span naming_function(const struct naming *naming, struct span name, struct span module,
                            enum frame_kind kind, struct buffer *scratch);

/* Whether a process of this name gets a frame. */
static inline bool naming_shows_process(const struct naming *naming, struct span comm)
{
    return !naming->no_comm && comm.length > 0;
}

/* Appends what --pid and --tid add to the name of a process. */
void naming_append_ids(const struct naming *naming, struct buffer *name, int64_t pid, int64_t tid);

#endif
