#include "output/json.h"

#include <math.h>

#include "base/text.h"

void json_string(struct buffer *out, struct span text)
{
    buffer_add(out, "\"");
    for (size_t length; text.length; text = span_from(text, length)) {
        uint32_t code = 0;
        length = utf8_decode(text, &code);
        if (length == 0) {
            buffer_printf(out, "\\\\x%02x", (uint8_t)text.data[0]);
            length = 1;
        } else if (code == '"' || code == '\\') {
            buffer_printf(out, "\\%c", (char)code);
        } else if (code < ' ' || (code >= 0x7f && code < 0xa0) ||
                   (code >= 0x2028 && code <= 0x206f)) {
            buffer_printf(out, "\\u%04x", code);
        } else {
            buffer_append(out, span_head(text, length));
        }
    }
    buffer_add(out, "\"");
}

void json_optional(struct buffer *out, const char *text)
{
    if (text && *text)
        json_string(out, span_of(text));
    else
        buffer_add(out, "null");
}

void json_number(struct buffer *out, double value)
{
    if (isfinite(value))
        buffer_printf(out, "%.15g", value);
    else
        buffer_add(out, "null");
}

void json_amount(struct buffer *out, const struct analysis *analysis, struct costs costs,
                 enum side side)
{
    if (analysis->scale.of_side[side] == analysis->scale.of_sample)
        buffer_add(out, format_decimal(costs.side[side].weight, analysis->scale.decimals).text);
    else
        json_number(out, analysis_amount(analysis, costs, side));
}

void json_key(struct buffer *out, const char *key)
{
    buffer_printf(out, "%s\"%s\": ", span_ends(buffer_span(out), "{") ? "" : ", ", key);
}

void json_next(struct buffer *out)
{
    buffer_add(out, span_ends(buffer_span(out), "[") ? "" : ", ");
}
