/* Tells the code that the user wrote from that of the kernel, libraries and language runtimes. */
#ifndef NCFLAME_QUERY_LINES_OWN_CODE_H
#define NCFLAME_QUERY_LINES_OWN_CODE_H

#include "base/id_map.h"
#include "query/lines/line_table.h"

enum owner {
    OWNER_UNJUDGED,
    OWNER_USER,
    OWNER_SYSTEM,
    OWNER_NOBODY, /* it is no code, but a process or a mark */
};

/* Judges each frame when it is first asked for. All zeros, with the first three set, is ready. */
struct ownership {
    const struct profile *profile;
    const struct frames *frames; /* which extend the profile's */
    struct line_table *lines;
    ARRAY(uint8_t) of_frame;
    struct id_map of_module; /* by its name */
    bool knows_modules;
    bool knows_files;
};

bool is_system_file(struct span path);

/* By its module and its name. */
enum owner ownership_of_frame(struct ownership *ownership, uint32_t frame);

/* That of a stack's last frame, also by its source file. This may read debug information. */
enum owner ownership_of_stack(struct ownership *ownership, uint32_t stack);

void ownership_free(struct ownership *ownership);

#endif
