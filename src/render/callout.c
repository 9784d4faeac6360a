#include "render/callout.h"

#include "base/text.h"

enum {
    LONGEST_LINE = 6,
    LONGEST_LEFTWARD = 10,
};

static bool is_empty(const struct canvas *canvas, struct region region, int x, int y, int width)
{
    if (y < 0 || y >= region.height || x < 0 || x + width > region.width)
        return false;
    const struct cell *cells = canvas_row(canvas, region.y + y) + region.x + x;
    for (int i = 0; i < width; i++) {
        if (cells[i].code != ' ' ||
            !style_equal(cells[i].style, style_of_role(canvas->depth, ROLE_PLAIN)))
            return false;
    }
    return true;
}

static struct pen pen_at(struct canvas *canvas, struct region region, int x, int y,
                         struct style style)
{
    struct pen pen = pen_in(canvas, region, y);
    pen_take(&pen, x);
    pen.style = style;
    return pen;
}

static void draw_text(struct pen pen, struct span text)
{
    /* Bold paper, which looks like any other, keeps later callouts off the spaces in the text. */
    pen_role(&pen, ROLE_STRONG);
    pen_printf(&pen, " %.*s ", SPAN_ARGS(text));
}

/* Tries the text to the right of the line's end on row `y`, if it may, then to its left. */
static bool draw_end(struct canvas *canvas, struct region region, int direction,
                     struct callout callout, int y)
{
    int width = text_width(callout.text) + 2;
    bool right = !callout.leftward && is_empty(canvas, region, callout.x + 1, y, width);
    if (!right && !is_empty(canvas, region, callout.x - width, y, width))
        return false;
    struct pen corner = pen_at(canvas, region, callout.x, y, callout.line);
    if (direction < 0)
        pen_repeat(&corner, right ? U'┌' : U'┐', 1);
    else
        pen_repeat(&corner, right ? U'└' : U'┘', 1);
    draw_text(right ? corner : pen_at(canvas, region, callout.x - width, y, callout.line),
              callout.text);
    return true;
}

static bool draw_shortest(struct canvas *canvas, struct region region, int direction,
                          struct callout callout)
{
    int longest = callout.leftward ? LONGEST_LEFTWARD : LONGEST_LINE;
    for (int length = 1; length <= longest; length++) {
        int y = callout.y + length * direction;
        if (!is_empty(canvas, region, callout.x, y, 1))
            return false;
        if (!draw_end(canvas, region, direction, callout, y))
            continue;
        while ((y -= direction) != callout.y) {
            struct pen line = pen_at(canvas, region, callout.x, y, callout.line);
            pen_repeat(&line, U'│', 1);
        }
        return true;
    }
    return false;
}

bool callout_draw(struct canvas *canvas, struct region region, int direction,
                  struct callout callout)
{
    if (callout.leftward && draw_shortest(canvas, region, direction, callout))
        return true;
    callout.leftward = false;
    return draw_shortest(canvas, region, direction, callout);
}
