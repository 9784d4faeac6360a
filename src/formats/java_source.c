#include "formats/java_source.h"

uint32_t java_location(struct reader_context *context, struct span method, struct span file,
                       uint64_t line)
{
    if (!reader_keeps_lines(context) || line == 0 || line > INT32_MAX)
        return NO_LOCATION;
    struct span class = span_head(method, span_find_last_byte(method, '.'));
    struct buffer path = {0};
    buffer_set(&path, span_head(class, span_find_byte(class, '$')));
    buffer_replace(&path, '.', '/');
    size_t outer = span_basename(buffer_span(&path)).length;
    if (file.length) {
        path.length -= outer;
        buffer_append(&path, file);
    } else if (outer) {
        buffer_add(&path, ".java");
    } else {
        path.length = 0; /* a generated class, such as "$Proxy3" */
    }
    uint32_t location = reader_line(context, buffer_span(&path), line);
    buffer_free(&path);
    return location;
}
