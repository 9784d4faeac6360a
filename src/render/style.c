#include "render/style.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    NONE = DEFAULT_COLOR,
    BLACK = 0,
    RED,
    GREEN,
    YELLOW,
    BLUE,
    MAGENTA,
    CYAN,
    WHITE,
    /* Themes redefine the first 16 colours, so true black and white come from the cube. */
    CUBE = 16,
    CUBE_BLACK = 16,
    CUBE_WHITE = 231,
    GREYS = 232,

    BOLD = STYLE_BOLD,
    UNDERLINE = STYLE_UNDERLINE,
    REVERSE = STYLE_REVERSE,
};

/* Without colour, with 8, and with 256. */
static const struct style roles[ROLES][COLOR_DEPTHS] = {
    [ROLE_PLAIN] = {{NONE, NONE, 0}, {NONE, NONE, 0}, {NONE, NONE, 0}},
    [ROLE_DIM] = {{NONE, NONE, 0}, {NONE, NONE, 0}, {244, NONE, 0}},
    [ROLE_STRONG] = {{NONE, NONE, BOLD}, {NONE, NONE, BOLD}, {NONE, NONE, BOLD}},
    [ROLE_KEY] = {{NONE, NONE, BOLD}, {NONE, NONE, BOLD}, {32, NONE, BOLD}},
    [ROLE_WARNING] = {{NONE, NONE, BOLD}, {MAGENTA, NONE, BOLD}, {166, NONE, BOLD}},
    [ROLE_ERROR] = {{NONE, NONE, BOLD | REVERSE}, {WHITE, RED, BOLD}, {CUBE_WHITE, 160, BOLD}},
    [ROLE_GOOD] = {{NONE, NONE, 0}, {GREEN, NONE, 0}, {34, NONE, 0}},
    [ROLE_GREW] = {{NONE, NONE, BOLD}, {RED, NONE, BOLD}, {196, NONE, BOLD}},
    [ROLE_SHRANK] = {{NONE, NONE, BOLD}, {CYAN, NONE, BOLD}, {33, NONE, BOLD}},
    [ROLE_FOUND] = {{NONE, NONE, BOLD | UNDERLINE}, {MAGENTA, NONE, BOLD}, {164, NONE, BOLD}},
    [ROLE_BAR] = {{NONE, NONE, REVERSE}, {NONE, NONE, REVERSE}, {254, 237, 0}},
    [ROLE_BAR_DIM] = {{NONE, NONE, REVERSE}, {NONE, NONE, REVERSE}, {248, 237, 0}},
    [ROLE_BAR_ACTIVE] = {{NONE, NONE, BOLD}, {WHITE, BLUE, BOLD}, {CUBE_WHITE, 25, BOLD}},
    [ROLE_BAR_WARNING] = {{NONE, NONE, REVERSE | BOLD}, {BLACK, YELLOW, 0}, {221, 237, BOLD}},
    [ROLE_CURSOR] = {{NONE, NONE, REVERSE | BOLD}, {WHITE, BLUE, BOLD}, {CUBE_WHITE, 25, BOLD}},
    [ROLE_DIFF_CURSOR] = {{NONE, NONE, REVERSE | BOLD}, {BLACK, GREEN, 0}, {CUBE_WHITE, 28, BOLD}},
    [ROLE_MATCH] = {{NONE, NONE, BOLD | UNDERLINE}, {WHITE, MAGENTA, BOLD}, {CUBE_WHITE, 127, 0}},
    [ROLE_BLOCK] = {{NONE, NONE, UNDERLINE}, {NONE, NONE, UNDERLINE}, {235, 248, 0}},
    [ROLE_UNLIT] = {{NONE, NONE, UNDERLINE}, {NONE, NONE, UNDERLINE}, {253, 240, 0}},
    [ROLE_UNLIT_MATCH] = {{NONE, NONE, BOLD | UNDERLINE},
                          {MAGENTA, NONE, BOLD | UNDERLINE},
                          {225, 96, BOLD}},
};

struct style style_of_role(enum color_depth depth, enum role role)
{
    return roles[role][depth];
}

static uint8_t cube_level(int step)
{
    return (uint8_t)(step ? 55 + 40 * step : 0);
}

struct rgb rgb_of_index(int index)
{
    if (index >= GREYS) {
        uint8_t grey = (uint8_t)(8 + 10 * (index - GREYS));
        return (struct rgb){grey, grey, grey};
    }
    int cube = index - CUBE;
    return (struct rgb){cube_level(cube / 36), cube_level(cube / 6 % 6), cube_level(cube % 6)};
}

static int cube_step(uint8_t level)
{
    return level < 48 ? 0 : MAX((level - 35) / 40, 1);
}

static int distance(struct rgb a, struct rgb b)
{
    return abs(a.red - b.red) + abs(a.green - b.green) + abs(a.blue - b.blue);
}

static int16_t nearest_of_256(struct rgb color)
{
    int cube =
        CUBE + 36 * cube_step(color.red) + 6 * cube_step(color.green) + cube_step(color.blue);
    int grey = GREYS + CLAMP(((color.red + color.green + color.blue) / 3 - 3) / 10, 0, 23);
    bool greyer = distance(color, rgb_of_index(grey)) < distance(color, rgb_of_index(cube));
    return (int16_t)(greyer ? grey : cube);
}

/* Pale colours are white; the others have the channels that are nearer their top than bottom. */
static int16_t nearest_of_8(struct rgb color)
{
    int high = MAX(color.red, MAX(color.green, color.blue));
    int low = MIN(color.red, MIN(color.green, color.blue));
    if (high - low <= 80)
        return WHITE;
    int middle = (high + low) / 2;
    int index =
        (color.red > middle) * RED + (color.green > middle) * GREEN + (color.blue > middle) * BLUE;
    return (int16_t)(index == BLUE ? CYAN : index); /* blue is the cursor's */
}

bool rgb_is_dark(struct rgb color)
{
    /* Squares are near enough to the gamma curve; the bound is where both contrasts are equal. */
    return 21 * color.red * color.red + 72 * color.green * color.green +
               7 * color.blue * color.blue <
           22 * 255 * 255;
}

struct style style_on(enum color_depth depth, struct rgb color)
{
    if (depth == COLORS_256) {
        int16_t paper = nearest_of_256(color);
        return (struct style){rgb_is_dark(rgb_of_index(paper)) ? CUBE_WHITE : CUBE_BLACK, paper, 0};
    }
    if (depth == COLORS_NONE)
        return roles[ROLE_PLAIN][depth];
    int16_t paper = nearest_of_8(color);
    bool dark = paper == RED || paper == MAGENTA;
    return (struct style){dark ? WHITE : BLACK, paper, dark ? BOLD : 0};
}

struct style style_in(enum color_depth depth, struct rgb color)
{
    int16_t ink = style_on(depth, color).paper;
    return (struct style){(int16_t)(depth == COLORS_8 && ink == WHITE ? NONE : ink), NONE, 0};
}

struct style style_alternate(enum color_depth depth, struct style style)
{
    if (depth != COLORS_256 || style.paper < CUBE) {
        style.attributes |= UNDERLINE;
        return style;
    }
    struct rgb color = rgb_of_index(style.paper);
    int step = color.red == color.green && color.green == color.blue ? 20 : 40;
    color = (struct rgb){(uint8_t)MAX(color.red - step, 0), (uint8_t)MAX(color.green - step, 0),
                         (uint8_t)MAX(color.blue - step, 0)};
    style.paper = nearest_of_256(color);
    return style;
}
