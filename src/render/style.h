/* How a cell of text looks, on terminals with many colours, few, or none. */
#ifndef NCFLAME_RENDER_STYLE_H
#define NCFLAME_RENDER_STYLE_H

#include <stdbool.h>
#include <stdint.h>

enum color_depth {
    COLORS_NONE,
    COLORS_8,
    COLORS_256,
    COLOR_DEPTHS,
};

struct rgb {
    uint8_t red;
    uint8_t green;
    uint8_t blue;
};

#define RGB(hex)                                   \
    {                                              \
        (hex) >> 16, (hex) >> 8 & 0xff, (hex)&0xff \
    }

enum {
    STYLE_BOLD = 1,
    STYLE_UNDERLINE = 2,
    STYLE_REVERSE = 4,
};

/* The terminal's own ink or paper. */
#define DEFAULT_COLOR (-1)

struct style {
    int16_t ink; /* an index into xterm's palette */
    int16_t paper;
    uint16_t attributes;
};

/* Every role is readable on dark and on light terminals. */
enum role {
    ROLE_PLAIN,
    ROLE_DIM,
    ROLE_STRONG,
    ROLE_KEY,
    ROLE_WARNING,
    ROLE_ERROR,
    ROLE_GOOD,
    ROLE_GREW,
    ROLE_SHRANK,
    ROLE_FOUND, /* text that a search matches */
    ROLE_BAR,
    ROLE_BAR_DIM,
    ROLE_BAR_ACTIVE,
    ROLE_BAR_WARNING,
    ROLE_CURSOR,
    ROLE_DIFF_CURSOR, /* where blue means a change */
    ROLE_MATCH,       /* a box that a search matches */
    ROLE_BLOCK,
    ROLE_UNLIT,
    ROLE_UNLIT_MATCH,
    ROLES,
};

struct style style_of_role(enum color_depth depth, enum role role);

/* The nearest that the terminal has to `color`: as paper under a readable ink, or as the ink. */
struct style style_on(enum color_depth depth, struct rgb color);
struct style style_in(enum color_depth depth, struct rgb color);

/* A style that can be told from `style` beside it, and still stands for the same. */
struct style style_alternate(enum color_depth depth, struct style style);

static inline bool style_equal(struct style a, struct style b)
{
    return a.ink == b.ink && a.paper == b.paper && a.attributes == b.attributes;
}

/* Whether white text reads better on it than black. */
bool rgb_is_dark(struct rgb color);

/* The colour of an index from 16 on in xterm's palette. */
struct rgb rgb_of_index(int index);

#endif
