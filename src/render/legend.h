/* The key to the colours of a picture. */
#ifndef NCFLAME_RENDER_LEGEND_H
#define NCFLAME_RENDER_LEGEND_H

#include "base/number.h"
#include "base/span.h"
#include "render/style.h"

#define MAX_SWATCHES 12

struct swatch {
    struct rgb color;
    int level;         /* the heat that it stands for, where there is no colour */
    struct span label; /* empty in a scale */
};

/* Either a scale from `low` to `high`, or a list of labelled swatches. */
struct legend {
    const char *title;
    const char *long_title; /* for where there is room; may be NULL */
    struct number low;
    struct number high;
    struct swatch swatches[MAX_SWATCHES];
    size_t count;
    bool of_states; /* the levels are run states */
    bool of_change; /* the levels are those of change_level() */
};

void legend_add(struct legend *legend, struct rgb color, struct span label);

#endif
