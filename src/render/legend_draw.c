#include "render/legend_draw.h"

#include "base/text.h"
#include "render/texture.h"

static bool is_scale(const struct legend *legend)
{
    return legend->high.text[0] != '\0';
}

static int swatch_width(const struct swatch *swatch)
{
    return text_width(swatch->label) + 2;
}

/* With one state left, "mostly running" would read as a verdict. */
static bool shows_title(const struct legend *legend, int room)
{
    int width = text_width(span_of(legend->title)) + 1;
    for (size_t i = 0; i < legend->count; i++)
        width += swatch_width(&legend->swatches[i]);
    return !legend->of_states || width <= room;
}

int legend_width(const struct legend *legend, int most)
{
    int width = shows_title(legend, most) ? text_width(span_of(legend->title)) + 1 : 0;
    if (is_scale(legend)) {
        width += text_width(span_of(legend->low.text)) + text_width(span_of(legend->high.text)) +
                 (int)legend->count + 2;
        return width <= most ? width : 0;
    }
    size_t count = 0;
    for (; count < legend->count && width + swatch_width(&legend->swatches[count]) <= most; count++)
        width += swatch_width(&legend->swatches[count]);
    return count ? width : 0;
}

void legend_draw(const struct legend *legend, struct pen *pen)
{
    enum color_depth depth = pen->canvas->depth;
    pen_role(pen, ROLE_DIM);
    if (shows_title(legend, pen_room(pen)))
        pen_printf(pen, is_scale(legend) ? "%s %s " : "%s%s ", legend->title, legend->low.text);
    for (size_t i = 0; i < legend->count; i++) {
        const struct swatch *swatch = &legend->swatches[i];
        struct texture texture = {style_on(depth, swatch->color), ' '};
        if (legend->of_change)
            texture = texture_of_change(pen->canvas, swatch->level);
        else if (legend->of_states)
            texture = texture_of_state(pen->canvas, (enum run_state)swatch->level);
        else if (depth == COLORS_NONE && is_scale(legend))
            texture = texture_of_heat(pen->canvas, swatch->level);
        pen->style = texture.style;
        if (!is_scale(legend) && swatch_width(swatch) > pen_room(pen))
            return;
        pen_repeat(pen, texture.shade, 1);
        if (!is_scale(legend))
            pen_printf(pen, "%.*s ", SPAN_ARGS(swatch->label));
    }
    pen_role(pen, ROLE_DIM);
    pen_printf(pen, " %s", legend->high.text);
}
