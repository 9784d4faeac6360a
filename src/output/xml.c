#include "output/xml.h"

#include "base/text.h"

static const char *entity_of(uint32_t code)
{
    switch (code) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    default:
        return NULL;
    }
}

/* Decided without the locale, so that equal input gives equal bytes everywhere. */
static bool is_allowed(uint32_t code)
{
    bool control = code < ' ' || (code >= 0x7f && code < 0xa0);
    bool reordering = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return !control && !reordering && code != 0xfffe && code != 0xffff;
}

static bool is_plain(char c)
{
    return c >= ' ' && c < 0x7f && !entity_of((uint32_t)c);
}

void xml_append(struct buffer *out, struct span text)
{
    for (size_t length; text.length; text = span_from(text, length)) {
        length = span_count(text, is_plain);
        uint32_t code = 'a';
        if (length == 0)
            length = utf8_decode(text, &code);
        if (length == 0 || !is_allowed(code)) {
            buffer_printf(out, "\\x%02x", (uint8_t)text.data[0]);
            length = 1;
        } else {
            buffer_append(out,
                          entity_of(code) ? span_of(entity_of(code)) : span_head(text, length));
        }
    }
}

void xml_attribute(struct buffer *out, const char *name, struct span value)
{
    buffer_add(out, " ");
    buffer_add(out, name);
    buffer_add(out, "=\"");
    xml_append(out, value);
    buffer_add(out, "\"");
}
