/* A grid of styled characters, to be shown on a terminal or written as text. */
#ifndef NCFLAME_RENDER_CANVAS_H
#define NCFLAME_RENDER_CANVAS_H

#include "base/buffer.h"
#include "render/style.h"

struct cell {
    uint32_t code; /* always printable; 0 in the right half of a wide character */
    uint32_t mark; /* a combining character, or 0 */
    struct style style;
};

struct canvas {
    int width;
    int height;
    enum color_depth depth;
    bool plain_text; /* not even bold, underline or reverse will be seen */
    struct cell *cells;
};

struct region {
    int x;
    int y;
    int width;
    int height;
};

/* Makes the canvas blank at this size. It may be all zeros before. */
void canvas_reset(struct canvas *canvas, int width, int height, enum color_depth depth);
void canvas_free(struct canvas *canvas);

static inline struct cell *canvas_row(const struct canvas *canvas, int y)
{
    return canvas->cells + (size_t)y * (size_t)canvas->width;
}

static inline bool region_contains(struct region region, int x, int y)
{
    return x >= region.x && x < region.x + region.width && y >= region.y &&
           y < region.y + region.height;
}

/* Appends a row as UTF-8 or ASCII without its trailing blanks, with escapes if it has colour. */
void canvas_append_row(struct buffer *out, const struct canvas *canvas, int y, bool ascii);

/* Writes along one row, from `x` up to `end`. What does not fit is left out. */
struct pen {
    struct canvas *canvas;
    int x;
    int y;
    int end;
    struct style style;
};

/* A plain pen at the start of a region's row. Outside the region or canvas it has no room. */
struct pen pen_in(struct canvas *canvas, struct region region, int row);

static inline int pen_room(const struct pen *pen)
{
    return pen->end - pen->x;
}

/* Takes the first or last `columns` of a pen's room for a pen of their own. */
struct pen pen_take(struct pen *pen, int columns);
struct pen pen_take_end(struct pen *pen, int columns);

void pen_role(struct pen *pen, enum role role);

/* Any bytes are safe: see base/text.h. */
void pen_write(struct pen *pen, struct span text);
void pen_printf(struct pen *pen, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets the role and writes, ending in an ellipsis if the text is too long. */
void pen_say(struct pen *pen, enum role role, const char *text);

/* Writes against the right end of the next `columns`. */
void pen_right(struct pen *pen, int columns, const char *text);

/* Repeats a narrow character, `columns` times or to the end. */
void pen_repeat(struct pen *pen, uint32_t code, int columns);
void pen_fill(struct pen *pen, uint32_t code);

/* Changes the style of the next `columns`, keeping their text. */
void pen_restyle(struct pen *pen, int columns);

#endif
