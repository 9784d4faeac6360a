#include "base/text.h"

#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

#include "base/memory.h"

enum {
    ESCAPE_WIDTH = 4
};

/* The interface's own symbols. Each takes one column, whatever the locale knows of it. */
static const struct {
    uint32_t code;
    char ascii;
} symbols[] = {
    {U'…', '~'}, {U'›', '>'}, {U'‹', '<'}, {U'×', 'x'}, {U'·', '.'}, {U'±', '~'}, {U'µ', 'u'},
    {U'⚠', '!'}, {U'▏', '|'}, {U'▶', '>'}, {U'▸', '+'}, {U'▾', '-'}, {U'▲', '^'}, {U'▼', 'v'},
    {U'←', '<'}, {U'↑', '^'}, {U'→', '>'}, {U'↓', 'v'}, {U'░', '-'}, {U'▒', '='}, {U'▓', '%'},
    {U'█', '#'}, {U'▁', '_'}, {U'▂', '_'}, {U'▃', '.'}, {U'▄', ':'}, {U'▅', ':'}, {U'▆', '#'},
    {U'▇', '#'}, {U'▎', '|'}, {U'▍', '|'}, {U'▌', '|'}, {U'▋', '#'}, {U'▊', '#'}, {U'▉', '#'},
    {U'─', '-'}, {U'│', '|'}, {U'┌', '+'}, {U'┐', '+'}, {U'└', '+'}, {U'┘', '+'}, {U'●', '*'},
    {U'━', '='}, {U'├', '+'},
};

static bool locale_is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

/* SSH forwards locale names that the other end often lacks; the name still tells the encoding. */
static bool environment_names_utf8(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value && *value)
            return strcasestr(value, "utf-8") || strcasestr(value, "utf8");
    }
    return false;
}

bool text_set_locale(void)
{
    if (setlocale(LC_CTYPE, "") && locale_is_utf8())
        return true;
    bool found = setlocale(LC_CTYPE, "C.UTF-8") || setlocale(LC_CTYPE, "en_US.UTF-8");
    return found && environment_names_utf8();
}

size_t utf8_decode(struct span text, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = text.length ? (uint8_t)text.data[0] : 0x80;
    if (lead < 0x80) {
        *code = lead;
        return 1;
    }
    size_t length = (size_t)2 + (lead >= 0xe0) + (lead >= 0xf0);
    if (lead < 0xc0 || lead > 0xf4 || text.length < length)
        return 0;
    uint32_t value = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if ((byte & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (byte & 0x3fU);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
        return 0;
    *code = value;
    return length;
}

void utf8_append(struct buffer *out, uint32_t code)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_add_byte(out, (char)(leads[more] | code >> (6 * more)));
    while (more-- > 0)
        buffer_add_byte(out, (char)(0x80 | (code >> (6 * more) & 0x3f)));
}

char text_ascii(uint32_t code)
{
    if (code < 0x80)
        return (char)code;
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (symbols[i].code == code)
            return symbols[i].ascii;
    }
    return '?';
}

/* Characters that reorder or break the text around them, or hide in it. */
static bool is_invisible_control(uint32_t code)
{
    return code < 0xa0 || code == 0x61c || (code >= 0x200b && code <= 0x200f) ||
           (code >= 0x2028 && code <= 0x202e) || (code >= 0x2060 && code <= 0x206f) ||
           code == 0xfeff;
}

/* The columns of a character beyond printable ASCII, or -1 if it must be escaped. */
static int width_of(uint32_t code)
{
    if (is_invisible_control(code))
        return -1;
    int width = wcwidth((wchar_t)code);
    return width < 0 && text_ascii(code) != '?' ? 1 : width;
}

static bool is_plain(char c)
{
    return c >= ' ' && c < 0x7f;
}

struct glyph text_glyph(struct span text)
{
    uint8_t first = (uint8_t)text.data[0];
    if (is_plain(text.data[0]))
        return (struct glyph){first, 1, 1, false};
    uint32_t code = 0;
    size_t bytes = utf8_decode(text, &code);
    int width = bytes ? width_of(code) : -1;
    if (width < 0)
        return (struct glyph){first, 1, ESCAPE_WIDTH, true};
    return (struct glyph){code, (uint8_t)bytes, (uint8_t)width, false};
}

int text_width(struct span text)
{
    int width = (int)span_count(text, is_plain);
    text = span_from(text, (size_t)width);
    while (text.length) {
        struct glyph glyph = text_glyph(text);
        width += glyph.width;
        text = span_from(text, glyph.bytes);
    }
    return width;
}

struct span text_head(struct span text, int columns)
{
    size_t length = span_count(span_head(text, (size_t)MAX(columns, 0)), is_plain);
    columns -= (int)length;
    while (length < text.length) {
        struct glyph glyph = text_glyph(span_from(text, length));
        columns -= glyph.width;
        if (columns < 0)
            break;
        length += glyph.bytes;
    }
    return span_head(text, length);
}

struct span text_tail(struct span text, int columns)
{
    for (int width = text_width(text); text.length && width > columns;) {
        struct glyph glyph = text_glyph(text);
        width -= glyph.width;
        text = span_from(text, glyph.bytes);
    }
    return text;
}

void text_append_safe(struct buffer *out, struct span text)
{
    while (text.length) {
        struct glyph glyph = text_glyph(text);
        if (glyph.escaped)
            buffer_printf(out, "\\x%02x", glyph.code);
        else
            buffer_append(out, span_head(text, glyph.bytes));
        text = span_from(text, glyph.bytes);
    }
}

void text_append_cut(struct buffer *out, struct span text, int columns)
{
    if (text_head(text, columns).length == text.length) {
        buffer_append(out, text);
    } else if (columns > 0) {
        buffer_append(out, text_head(text, columns - 1));
        buffer_add(out, "…");
    }
}

struct span text_wrap(struct span *rest, int columns)
{
    struct span line = text_head(*rest, MAX(columns, ESCAPE_WIDTH));
    if (line.length < rest->length && rest->data[line.length] != ' ') {
        size_t space = span_find_last_byte(line, ' ');
        if (space != NOT_FOUND && space > 0)
            line.length = space;
    }
    *rest = span_from(*rest, line.length);
    span_drop_prefix(rest, " ");
    return line;
}
