/* What cells are filled with, so that heat and change show even without colour. */
#ifndef NCFLAME_RENDER_TEXTURE_H
#define NCFLAME_RENDER_TEXTURE_H

#include "model/profile.h"
#include "render/canvas.h"

/* The level of heat from which a texture is solid. */
#define SOLID_LEVEL 5

struct texture {
    struct style style;
    uint32_t shade;
};

/* Heat without colour: the hottest is solid, and the rest is underlined and shaded. */
struct texture texture_of_heat(const struct canvas *canvas, int level);

/* Running is solid, and the kinds of waiting are shaded; in colour if the canvas has any. */
struct texture texture_of_state(const struct canvas *canvas, enum run_state state);

/* For a level of change_level(), or 0 for noise; in colour if the canvas has any. */
struct texture texture_of_change(const struct canvas *canvas, int level);

#endif
