#include "layout/rust_names.h"

#include "base/memory.h"
#include "model/symbol.h"

bool rust_name_is_legacy(struct span name)
{
    name = symbol_unmarked(name);
    if (span_find_byte(name, '$') != NOT_FOUND &&
        (span_contains(name, "$LT$") || span_contains(name, "$u7b$")))
        return true;
    return span_contains(name, "::h") &&
           span_starts(span_from(name, symbol_without_suffixes(name).length), "::h");
}

/* What the text between two dollars stands for, or NUL. */
static char unescape(struct span code)
{
    static const struct {
        const char *code;
        char byte;
    } named[] = {{"LT", '<'}, {"GT", '>'}, {"LP", '('}, {"RP", ')'},
                 {"RF", '&'}, {"BP", '*'}, {"SP", '@'}, {"C", ','}};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (span_is(code, named[i].code))
            return named[i].byte;
    }
    uint64_t byte = 0;
    if (!span_drop_prefix(&code, "u") || !span_hex_to_u64(code, &byte) || byte < ' ' || byte > '~')
        return '\0';
    return (char)(byte == ';' ? ':' : byte); /* as in every name */
}

/* Takes an escape, or else one byte, off `rest`. */
static char take_byte(struct span *rest)
{
    char byte = rest->data[0];
    *rest = span_from(*rest, 1);
    size_t end = byte == '$' ? span_find_byte(*rest, '$') : NOT_FOUND;
    if (end == NOT_FOUND || !unescape(span_head(*rest, end)))
        return byte;
    return unescape(span_take_field(rest, '$'));
}

bool rust_name_tidy(struct buffer *out, struct span name)
{
    if (!rust_name_is_legacy(name))
        return false;
    name = symbol_without_suffixes(name);
    /* A part that would start with an escape has an underscore first. */
    name = span_from(name, span_starts(name, "_$"));
    while (name.length) {
        if (span_drop_prefix(&name, "..") || span_drop_prefix(&name, "::")) {
            buffer_add(out, "::");
            name = span_from(name, span_starts(name, "_$"));
        } else {
            buffer_add_byte(out, take_byte(&name));
        }
    }
    return true;
}
