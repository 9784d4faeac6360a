#include "render/canvas.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"

void canvas_reset(struct canvas *canvas, int width, int height, enum color_depth depth)
{
    size_t count = (size_t)width * (size_t)height;
    if (!canvas->cells || width != canvas->width || height != canvas->height) {
        free(canvas->cells);
        canvas->cells = allocate(count, sizeof *canvas->cells);
    }
    canvas->width = width;
    canvas->height = height;
    canvas->depth = depth;
    struct cell blank = {' ', 0, style_of_role(depth, ROLE_PLAIN)};
    for (size_t i = 0; i < count; i++)
        canvas->cells[i] = blank;
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->cells);
    *canvas = (struct canvas){0};
}

static void append_color(struct buffer *out, int layer, int color)
{
    if (color >= 8)
        buffer_printf(out, ";%d8;5;%d", layer, color);
    else if (color != DEFAULT_COLOR)
        buffer_printf(out, ";%d%d", layer, color);
}

static void append_style(struct buffer *out, struct style style)
{
    buffer_add(out, "\033[0");
    buffer_add(out, style.attributes & STYLE_BOLD ? ";1" : "");
    buffer_add(out, style.attributes & STYLE_UNDERLINE ? ";4" : "");
    buffer_add(out, style.attributes & STYLE_REVERSE ? ";7" : "");
    append_color(out, 3, style.ink);
    append_color(out, 4, style.paper);
    buffer_add(out, "m");
}

void canvas_append_row(struct buffer *out, const struct canvas *canvas, int y, bool ascii)
{
    const struct cell *row = canvas_row(canvas, y);
    struct style plain = style_of_role(canvas->depth, ROLE_PLAIN);
    bool styled = canvas->depth != COLORS_NONE;
    int end = canvas->width;
    while (end > 0 && row[end - 1].code == ' ' &&
           (!styled || style_equal(row[end - 1].style, plain)))
        end--;
    struct style current = plain;
    for (int x = 0; x < end; x++) {
        if (styled && !style_equal(row[x].style, current)) {
            current = row[x].style;
            append_style(out, current);
        }
        if (ascii)
            buffer_add_byte(out, text_ascii(row[x].code ? row[x].code : '?'));
        else if (row[x].code)
            utf8_append(out, row[x].code);
        if (!ascii && row[x].mark)
            utf8_append(out, row[x].mark);
    }
    if (!style_equal(current, plain))
        append_style(out, plain);
}

struct pen pen_in(struct canvas *canvas, struct region region, int row)
{
    struct pen pen = {canvas, MAX(region.x, 0), region.y + row,
                      MIN(region.x + region.width, canvas->width),
                      style_of_role(canvas->depth, ROLE_PLAIN)};
    if (row < 0 || row >= region.height || pen.y < 0 || pen.y >= canvas->height || pen.end < pen.x)
        pen.end = pen.x;
    return pen;
}

struct pen pen_take(struct pen *pen, int columns)
{
    struct pen part = *pen;
    pen->x = part.end = pen->x + CLAMP(columns, 0, pen_room(pen));
    return part;
}

struct pen pen_take_end(struct pen *pen, int columns)
{
    struct pen part = *pen;
    pen->end = part.x = pen->end - CLAMP(columns, 0, pen_room(pen));
    return part;
}

void pen_role(struct pen *pen, enum role role)
{
    pen->style = style_of_role(pen->canvas->depth, role);
}

static void put(struct pen *pen, uint32_t code, int width)
{
    struct cell *row = canvas_row(pen->canvas, pen->y);
    int next = pen->x + width;
    /* Half a wide character cannot be shown. */
    if (row[pen->x].code == 0)
        row[pen->x - 1].code = ' ';
    if (next < pen->canvas->width && row[next].code == 0)
        row[next].code = ' ';
    for (; pen->x < next; code = 0)
        row[pen->x++] = (struct cell){code, 0, pen->style};
}

void pen_write(struct pen *pen, struct span text)
{
    int last = -1; /* where the previous character went */
    while (text.length) {
        struct glyph glyph = text_glyph(text);
        text = span_from(text, glyph.bytes);
        if (glyph.width > pen_room(pen))
            return;
        if (glyph.escaped) {
            char escape[8];
            snprintf(escape, sizeof escape, "\\x%02x", (uint8_t)glyph.code);
            for (int i = 0; i < glyph.width; i++)
                put(pen, (uint8_t)escape[i], 1);
        } else if (glyph.width > 0) {
            last = pen->x;
            put(pen, glyph.code, glyph.width);
        } else if (last >= 0) {
            canvas_row(pen->canvas, pen->y)[last].mark = glyph.code;
        }
    }
}

void pen_printf(struct pen *pen, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    pen_write(pen, buffer_span(&text));
    buffer_free(&text);
}

void pen_say(struct pen *pen, enum role role, const char *text)
{
    struct buffer cut = {0};
    text_append_cut(&cut, span_of(text), pen_room(pen));
    pen_role(pen, role);
    pen_write(pen, buffer_span(&cut));
    buffer_free(&cut);
}

void pen_right(struct pen *pen, int columns, const char *text)
{
    struct pen part = pen_take(pen, columns);
    pen_repeat(&part, ' ', pen_room(&part) - text_width(span_of(text)));
    pen_write(&part, span_of(text));
}

void pen_repeat(struct pen *pen, uint32_t code, int columns)
{
    for (; columns > 0 && pen_room(pen) > 0; columns--)
        put(pen, code, 1);
}

void pen_fill(struct pen *pen, uint32_t code)
{
    pen_repeat(pen, code, pen_room(pen));
}

void pen_restyle(struct pen *pen, int columns)
{
    for (; columns > 0 && pen_room(pen) > 0; columns--)
        canvas_row(pen->canvas, pen->y)[pen->x++].style = pen->style;
}
