#include "model/warnings.h"

void warnings_add(struct warnings *warnings, uint32_t input, enum warning_kind kind,
                  const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);

    bool known = false;
    for (size_t i = 0; i < warnings->list.count; i++) {
        const struct warning *other = &warnings->list.items[i];
        known = known || (other->input == input && span_is(buffer_span(&text), other->text));
    }
    if (!known)
        ARRAY_PUSH(
            warnings->list,
            (struct warning){arena_copy(&warnings->texts, buffer_span(&text)).data, kind, input});
    buffer_free(&text);
}

void warnings_free(struct warnings *warnings)
{
    ARRAY_FREE(warnings->list);
    arena_free(&warnings->texts);
}
