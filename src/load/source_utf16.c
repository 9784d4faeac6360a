/* UTF-16 to UTF-8. iconv would do, but a static binary cannot load its converters. */
#include "load/source.h"

#include "base/memory.h"
#include "base/text.h"

struct utf16 {
    struct source_filter filter;
    bool big_endian;
};

static uint32_t unit_at(const struct utf16 *utf16, const char *bytes)
{
    uint32_t first = (uint8_t)bytes[0];
    uint32_t second = (uint8_t)bytes[1];
    return utf16->big_endian ? first << 8 | second : second << 8 | first;
}

/* Decodes one character and returns its length in bytes, or 0 if it is not all there. */
static size_t decode(const struct utf16 *utf16, struct span input, uint32_t *code)
{
    if (input.length < 2)
        return 0;
    uint32_t high = unit_at(utf16, input.data);
    *code = (high & 0xf800) == 0xd800 ? 0xfffd : high;
    if ((high & 0xfc00) != 0xd800)
        return 2;
    if (input.length < 4)
        return 0;
    uint32_t low = unit_at(utf16, input.data + 2);
    if ((low & 0xfc00) != 0xdc00)
        return 2;
    *code = 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
    return 4;
}

static enum source_state read_utf16(struct source *source, struct buffer *out, struct error *error)
{
    struct utf16 *utf16 = (struct utf16 *)source;
    struct source_filter *filter = &utf16->filter;
    size_t start = out->length;
    while (out->length - start < SOURCE_BLOCK - 4) {
        uint32_t code = 0;
        size_t length = decode(utf16, source_filter_input(filter), &code);
        if (length == 0)
            break;
        utf8_append(out, code);
        filter->used += length;
    }
    if (out->length > start)
        return SOURCE_MORE;
    enum source_state state = source_filter_refill(filter, error);
    return state == SOURCE_END && filter->pending.length ? SOURCE_CUT : state;
}

struct source *source_utf16(struct source *inner, struct buffer *head, struct error *error)
{
    (void)error;
    struct utf16 *utf16 = allocate(1, sizeof *utf16);
    utf16->big_endian = span_starts(buffer_span(head), "\xfe\xff");
    source_filter_init(&utf16->filter, inner, head);
    utf16->filter.source.read = read_utf16;
    utf16->filter.used = 2; /* the byte order mark */
    return &utf16->filter.source;
}
