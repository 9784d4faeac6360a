/* A browser without a terminal. */
#ifndef NCFLAME_TESTS_RIG_H
#define NCFLAME_TESTS_RIG_H

#include "support.h"

#include "tui/browser.h"

/* Must stay where it is. */
struct rig {
    struct loader loader;
    struct browser browser;
    struct canvas canvas;
    struct strings seen; /* the stacks that the cursor has been on */
};

/* Opens the browser with a `base`, which may be empty, and no more loaded or analysed. */
void rig_start(struct rig *rig, struct span base, struct presentation show);

/* With a `base` that is not empty, it opens a comparison. */
void rig_open_pair(struct rig *rig, struct span base, struct span text, struct presentation show,
                   int width);
void rig_open(struct rig *rig, struct span text, struct presentation show, int width);
void rig_open_random(struct rig *rig, uint64_t seed, struct presentation show, int width);
void rig_close(struct rig *rig);

void rig_draw(struct rig *rig, int width, int height);
void rig_press(struct rig *rig, uint32_t code);

#endif
