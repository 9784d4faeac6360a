#include "symbols/dwarf/aranges.h"

#include "base/wire.h"

#define AMBIGUOUS (NO_ID - 1)

/* Version 2, as all DWARF has it, in little-endian 32-bit DWARF with 8-byte addresses. */
static bool read_header(struct wire *set, uint64_t *unit)
{
    bool is_known = span_equal(wire_text(set, 2), SPAN("\2\0"));
    *unit = wire_u32(set);
    is_known &= span_equal(wire_text(set, 2), SPAN("\10\0"));
    wire_u32(set); /* padding */
    return is_known && wire_ok(set);
}

struct aranges aranges_read(struct span section)
{
    struct aranges aranges = {0};
    struct error ignored;
    struct wire_file file = {.bytes = section, .format = "DWARF", .error = &ignored};
    for (struct wire rest = wire_whole(&file); wire_left(&rest);) {
        struct wire set = wire_take(&rest, wire_u32(&rest));
        uint64_t unit = 0;
        if (!read_header(&set, &unit))
            continue;
        bool is_new = id_map_get(&aranges.set_of, 0, unit) == NO_ID;
        id_map_set(&aranges.set_of, 0, unit, is_new ? (uint32_t)aranges.sets.count : AMBIGUOUS);
        ARRAY_PUSH(aranges.sets, wire_text(&set, wire_left(&set)));
    }
    return aranges;
}

bool aranges_add(const struct aranges *aranges, uint64_t unit, uint64_t first_code,
                 struct symbol_table *table, uint32_t flags)
{
    uint32_t index = id_map_get(&aranges->set_of, 0, unit);
    if (index >= aranges->sets.count)
        return false;
    struct {
        uint64_t start;
        uint64_t length;
    } range;
    for (struct span rest = aranges->sets.items[index]; rest.length >= sizeof range;
         rest = span_from(rest, sizeof range)) {
        memcpy(&range, rest.data, sizeof range);
        if (range.start >= first_code)
            symbol_table_add(table, range.start, range.start + range.length, NULL, flags);
    }
    return true;
}

void aranges_free(struct aranges *aranges)
{
    id_map_free(&aranges->set_of);
    ARRAY_FREE(aranges->sets);
}
