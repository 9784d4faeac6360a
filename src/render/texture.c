#include "render/texture.h"

#include "render/palette.h"

struct texture texture_of_heat(const struct canvas *canvas, int level)
{
    static const uint32_t shades[HEAT_LEVELS] = {U'·', U'·', U'░', U'░', U'▒', U'▓', U'█'};
    struct texture texture = {style_of_role(COLORS_NONE, ROLE_UNLIT), shades[level]};
    if (level >= SOLID_LEVEL)
        texture.style.attributes = STYLE_REVERSE;
    if (!canvas->plain_text && (level >= SOLID_LEVEL || texture.shade == shades[0]))
        texture.shade = ' ';
    return texture;
}

struct texture texture_of_change(const struct canvas *canvas, int level)
{
    /* Eight colours have one red and one blue, and would turn the pale ones white. */
    int shown = canvas->depth == COLORS_8 ? COMPARE(level, 0) * CHANGE_LEVELS : level;
    if (canvas->depth != COLORS_NONE)
        return (struct texture){style_on(canvas->depth, change_color(shown)), ' '};
    struct texture texture = texture_of_heat(canvas, level ? SOLID_LEVEL : 0);
    if (level)
        texture.shade = level > 0 ? '+' : '-';
    return texture;
}

struct texture texture_of_state(const struct canvas *canvas, enum run_state state)
{
    static const int levels[RUN_STATES] = {
        [STATE_RUNNING] = HEAT_LEVELS - 1, [STATE_BLOCKED] = 2, [STATE_PREEMPTED] = 4};
    if (canvas->depth == COLORS_NONE)
        return texture_of_heat(canvas, levels[state]);
    return (struct texture){style_on(canvas->depth, state_color(state)), ' '};
}
