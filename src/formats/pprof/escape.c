#include "formats/pprof/escape.h"

#include <stdlib.h>

#include "base/text.h"

#define ESCAPE "\\x"
#define ESCAPE_LENGTH (sizeof ESCAPE "NN" - 1)

bool pprof_needs_escape(struct span text)
{
    uint32_t code = 0;
    for (size_t length; text.length && (length = utf8_decode(text, &code));)
        text = span_from(text, length);
    return text.length > 0;
}

void pprof_escape(struct buffer *out, struct span text)
{
    while (text.length) {
        uint32_t code = 0;
        size_t length = span_starts(text, ESCAPE) ? 0 : utf8_decode(text, &code);
        if (length)
            buffer_append(out, span_head(text, length));
        else
            buffer_printf(out, ESCAPE "%02x", (uint8_t)text.data[0]);
        text = span_from(text, length ? length : 1);
    }
}

size_t pprof_unescape(char *text, size_t length)
{
    size_t kept = 0;
    for (struct span rest = {text, length}; rest.length;) {
        struct span digits = span_head(rest, ESCAPE_LENGTH);
        bool escaped = digits.length == ESCAPE_LENGTH && span_drop_prefix(&digits, ESCAPE) &&
                       span_all(digits, is_hex_digit);
        char byte = rest.data[0];
        if (escaped)
            byte = (char)strtoul((char[]){digits.data[0], digits.data[1], '\0'}, NULL, 16);
        text[kept++] = byte;
        rest = span_from(rest, escaped ? ESCAPE_LENGTH : 1);
    }
    return kept;
}
