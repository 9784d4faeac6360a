/* What the colour of a frame means. */
#ifndef NCFLAME_RENDER_PALETTE_H
#define NCFLAME_RENDER_PALETTE_H

#include "query/graphs/blame.h"
#include "render/legend.h"
#include "render/scheme.h"

#define HEAT_LEVELS 7
#define CHANGE_LEVELS 4
#define NAMED_MODULES 8

struct palette {
    const struct analysis *analysis;
    enum scheme scheme;
    const struct blame *blame; /* by which heat goes; or NULL for self cost */
    double hottest;            /* the largest share of any function by that */
    uint32_t hottest_name;
    uint32_t kinds; /* a bit for each kind of frame that occurs */
    uint32_t modules[NAMED_MODULES];
    size_t module_count;
    bool negate;   /* growth is blue */
    uint32_t seed; /* varies the shades of the classic palettes */
};

void palette_init(struct palette *palette, const struct analysis *analysis, enum scheme scheme,
                  const struct blame *blame);

/* From 0, for a function that only passes weight on, to HEAT_LEVELS - 1 for the hottest. */
int palette_heat(const struct palette *palette, uint32_t name);

struct rgb heat_color(int level);

/* `costs` are those of the box by `measure`, which matter in a comparison. */
struct rgb palette_color(const struct palette *palette, uint32_t frame, struct costs costs,
                         enum measure measure);

/* Whether colour stands for change, as it does by default in a comparison. */
static inline bool palette_shows_change(const struct palette *palette)
{
    return palette->analysis->comparison && palette->scheme == SCHEME_HEAT;
}

/* Whether colour stands for running and waiting, as it does by default where they are known. */
static inline bool palette_shows_states(const struct palette *palette)
{
    const struct analysis *analysis = palette->analysis;
    return analysis->selection.intervals && !analysis->comparison && palette->scheme == SCHEME_HEAT;
}

struct rgb state_color(enum run_state state);

/* From -CHANGE_LEVELS to CHANGE_LEVELS, on a fixed scale of shares of the base; never 0. */
int change_level(double share);

/* The level of a frame's change, or 0 if that is noise. */
int palette_change(const struct palette *palette, uint32_t name, struct costs costs,
                   enum measure measure);

struct rgb change_color(int level);

struct legend palette_legend(const struct palette *palette);

#endif
