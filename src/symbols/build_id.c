#include "symbols/build_id.h"

#include <elf.h>

struct build_id build_id_from(struct span bytes)
{
    struct build_id id = {0};
    bytes = span_head(bytes, BUILD_ID_MAX);
    for (size_t i = 0; i < bytes.length; i++) {
        id.bytes[i] = (uint8_t)bytes.data[i];
        if (id.bytes[i])
            id.size = (uint8_t)bytes.length;
    }
    return id;
}

static struct span take_padded(struct span *rest, uint32_t size)
{
    struct span taken = span_head(*rest, size);
    *rest = span_from(*rest, (taken.length + 3) / 4 * 4);
    return taken;
}

struct build_id build_id_in_notes(struct span notes)
{
    for (Elf32_Nhdr note; notes.length >= sizeof note;) {
        memcpy(&note, notes.data, sizeof note);
        notes = span_from(notes, sizeof note);
        struct span owner = take_padded(&notes, note.n_namesz);
        struct span content = take_padded(&notes, note.n_descsz);
        if (note.n_type == NT_GNU_BUILD_ID && span_equal(owner, SPAN("GNU\0")))
            return build_id_from(content);
    }
    return (struct build_id){0};
}

void build_id_append(struct buffer *out, struct build_id id, bool split)
{
    for (size_t i = 0; i < id.size; i++)
        buffer_printf(out, "%02x%s", id.bytes[i], split && i == 0 ? "/" : "");
}
