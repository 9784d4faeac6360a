/* Tells the code that the user wrote from that of the kernel, libraries and language runtimes. */
#ifndef NCFLAME_QUERY_LINES_OWN_CODE_H
#define NCFLAME_QUERY_LINES_OWN_CODE_H

#include "query/lines/line_table.h"
#include "query/lines/own_modules.h"

enum owner {
    OWNER_UNJUDGED,
    OWNER_USER,
    OWNER_SYSTEM,
    OWNER_NOBODY, /* it is no code, but a process or a mark */
};

struct frame_verdict {
    enum owner owner : 8;
    uint8_t rule;   /* the last that matches its name or module; or NO_RULE */
    bool is_final;  /* only a later rule can change it */
    bool in_doubt;  /* only a name that users choose too speaks against it */
    bool by_source; /* its source file has been looked at */
};

/* Judges each frame when it is first asked for. */
struct ownership {
    const struct profile *profile;
    const struct frames *frames; /* which extend the profile's */
    struct line_table *lines;
    struct own_matcher matcher;
    struct own_modules modules;
    ARRAY(struct frame_verdict) of_frame;
    bool knows_files;
    uint64_t revision; /* of the profile */
    uint32_t profile_frames;
};

/* Fails if a pattern of `rules` does. It is to be freed either way. */
bool ownership_init(struct ownership *ownership, const struct profile *profile,
                    const struct frames *frames, struct line_table *lines,
                    const struct own_rules *rules, struct error *error);

/* The same for one that is all zeros or in use. Verdicts that still hold are kept. */
bool ownership_renew(struct ownership *ownership, const struct profile *profile,
                     const struct frames *frames, struct line_table *lines,
                     const struct own_rules *rules, struct error *error);

void ownership_free(struct ownership *ownership);

/* For ownership_of_frame(). */
enum owner ownership_judge_frame(struct ownership *ownership, uint32_t frame);

/* By its module and its name. */
static inline enum owner ownership_of_frame(struct ownership *ownership, uint32_t frame)
{
    enum owner known =
        frame < ownership->of_frame.count ? ownership->of_frame.items[frame].owner : OWNER_UNJUDGED;
    return known != OWNER_UNJUDGED ? known : ownership_judge_frame(ownership, frame);
}

/*
 * That of a stack's last frame, also by its source file. This may read debug information. After
 * the last call, own_matcher_check() tells whether the answers hold.
 */
enum owner ownership_of_stack(struct ownership *ownership, uint32_t stack);

/* `path` lies in an arena. */
bool ownership_has_file(struct ownership *ownership, struct span path);

/* `name` is a frame's module. */
enum module_origin ownership_of_module(struct ownership *ownership, struct span name);

#endif
