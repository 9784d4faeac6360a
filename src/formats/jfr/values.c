#include "formats/jfr/values.h"

#include <inttypes.h>

enum {
    DEEPEST_NESTING = 16
};

void jfr_values_free(struct jfr_values *values)
{
    jfr_types_free(&values->types);
    ARRAY_FREE(values->constants);
    id_map_free(&values->keys);
}

static void charge(struct jfr_values *values, const struct wire *wire, size_t bytes)
{
    if (bytes > values->allowance)
        wire_fail(wire, "its values expand out of all proportion to the chunk");
    else
        values->allowance -= bytes;
}

/* Skipping. Nothing states its length, so this takes a walk through the type. */

struct level {
    const struct jfr_field *field;
    const struct jfr_field *end;
    uint64_t items; /* of `field`, still to be skipped */
};

static void skip_primitive(struct wire *wire, enum jfr_encoding encoding)
{
    uint64_t key = 0;
    if (encoding == JFR_INTEGER)
        jfr_read_integer(wire);
    else if (encoding == JFR_STRING)
        jfr_read_string(wire, NULL, &key);
    else if (encoding == JFR_BYTE)
        wire_byte(wire);
    else
        wire_take(wire, encoding == JFR_FLOAT ? 4 : 8);
}

static uint64_t read_item_count(const struct jfr_field *field, struct wire *wire)
{
    return field->array ? jfr_read_integer(wire) : 1;
}

/* Skips an item that has no fields and returns NULL. Otherwise returns its type. */
static const struct jfr_type *skip_if_plain(const struct jfr_types *types,
                                            const struct jfr_field *field, struct wire *wire)
{
    const struct jfr_type *type = field->type == NO_ID ? NULL : &types->list.items[field->type];
    if (field->pooled)
        jfr_read_integer(wire);
    else if (type && type->encoding != JFR_FIELDS)
        skip_primitive(wire, type->encoding);
    else if (type && type->field_count)
        return type;
    else /* Without this, skipping could go on for ever without using up any input. */
        wire_fail(wire, "type %" PRIu64 " is not defined, or is empty", field->type_id);
    return NULL;
}

static void skip_items(struct jfr_values *values, const struct jfr_field *field, uint64_t count,
                       struct wire *wire)
{
    struct level levels[DEEPEST_NESTING];
    size_t depth = 0;
    size_t start = wire->at;
    levels[depth++] = (struct level){field, field + 1, count};
    while (depth && wire_ok(wire)) {
        struct level *level = &levels[depth - 1];
        if (level->items == 0) {
            if (++level->field == level->end)
                depth--;
            else
                level->items = read_item_count(level->field, wire);
            continue;
        }
        level->items--;
        const struct jfr_type *type = skip_if_plain(&values->types, level->field, wire);
        if (type && depth == DEEPEST_NESTING) {
            wire_fail(wire, "values are nested deeper than the limit of %d", DEEPEST_NESTING);
        } else if (type) {
            const struct jfr_field *first = &values->types.fields.items[type->first_field];
            levels[depth++] =
                (struct level){first, first + type->field_count, read_item_count(first, wire)};
        }
    }
    charge(values, wire, wire->at - start + 1);
}

/* Constant pools */

static void read_pool(struct jfr_values *values, struct wire *wire)
{
    struct jfr_field entry = {.type_id = jfr_read_integer(wire)};
    entry.type = jfr_type_with_id(&values->types, entry.type_id);
    for (uint64_t n = jfr_read_integer(wire); n && wire_ok(wire); n--) {
        uint64_t key = jfr_read_integer(wire);
        struct wire start = *wire;
        skip_items(values, &entry, 1, wire);
        if (id_map_get(&values->keys, entry.type, key) != NO_ID)
            continue;
        id_map_set(&values->keys, entry.type, key, (uint32_t)values->constants.count);
        ARRAY_PUSH(values->constants, start);
    }
}

void jfr_read_constants(struct jfr_values *values, struct wire event)
{
    enum {
        PREAMBLE = 3
    }; /* start, duration and the distance to the previous checkpoint */
    for (int i = 0; i < PREAMBLE; i++)
        jfr_read_integer(&event);
    wire_byte(&event); /* the reason for it */
    for (uint64_t n = jfr_read_integer(&event); n && wire_ok(&event); n--)
        read_pool(values, &event);
}

static struct jfr_value missing(struct wire place)
{
    return (struct jfr_value){NO_ID, NO_ID, place};
}

static struct jfr_value constant(const struct jfr_values *values, uint32_t type, uint64_t key,
                                 struct wire place)
{
    uint32_t index = id_map_get(&values->keys, type, key);
    if (index == NO_ID)
        return missing(place);
    return (struct jfr_value){type, index, values->constants.items[index]};
}

/* Fields */

/* Moves `owner` on to the field of this name, or to its first for NULL. NULL if there is none. */
static const struct jfr_field *seek(struct jfr_values *values, struct jfr_value *owner,
                                    const char *name)
{
    if (!jfr_exists(*owner))
        return NULL;
    const struct jfr_type *type = &values->types.list.items[owner->type];
    struct span wanted = span_of(name);
    charge(values, &owner->wire, type->field_count / 8);
    size_t index = 0;
    while (name && index < type->field_count &&
           !span_equal(values->types.fields.items[type->first_field + index].name, wanted))
        index++;
    if (index == type->field_count)
        return NULL;
    const struct jfr_field *field = &values->types.fields.items[type->first_field];
    for (; index > 0; index--, field++)
        skip_items(values, field, read_item_count(field, &owner->wire), &owner->wire);
    return field;
}

static struct jfr_value item_at(const struct jfr_values *values, const struct jfr_field *field,
                                struct wire wire)
{
    if (!field->pooled)
        return (struct jfr_value){field->type, NO_ID, wire};
    uint64_t key = jfr_read_integer(&wire);
    return constant(values, field->type, key, wire);
}

struct jfr_value jfr_get(struct jfr_values *values, struct jfr_value owner, const char *name)
{
    const struct jfr_field *field = seek(values, &owner, name);
    return field && !field->array ? item_at(values, field, owner.wire) : missing(owner.wire);
}

static bool is_encoded(const struct jfr_values *values, struct jfr_value value,
                       enum jfr_encoding encoding)
{
    return jfr_exists(value) && values->types.list.items[value.type].encoding == encoding;
}

uint64_t jfr_get_integer(struct jfr_values *values, struct jfr_value owner, const char *name)
{
    struct jfr_value value = jfr_get(values, owner, name);
    if (is_encoded(values, value, JFR_BYTE))
        return wire_byte(&value.wire);
    return is_encoded(values, value, JFR_INTEGER) ? jfr_read_integer(&value.wire) : 0;
}

void jfr_get_text(struct jfr_values *values, struct jfr_value owner, const char *name,
                  struct buffer *out)
{
    struct jfr_value value = jfr_get(values, owner, name);
    if (is_encoded(values, value, JFR_FIELDS))
        value = jfr_get(values, value, NULL);
    /* A string in the pool is never a reference itself, so two tries are enough. */
    for (int i = 0; i < 2 && is_encoded(values, value, JFR_STRING); i++) {
        size_t start = value.wire.at;
        uint64_t key = 0;
        bool done = jfr_read_string(&value.wire, out, &key);
        charge(values, &value.wire, value.wire.at - start);
        if (done)
            return;
        value = constant(values, values->types.string_type, key, value.wire);
    }
}

struct jfr_array jfr_get_array(struct jfr_values *values, struct jfr_value owner, const char *name)
{
    const struct jfr_field *field = seek(values, &owner, name);
    uint64_t count = field ? read_item_count(field, &owner.wire) : 0;
    return (struct jfr_array){field, owner.wire, count};
}

bool jfr_next_item(struct jfr_values *values, struct jfr_array *array, struct jfr_value *item)
{
    if (array->left == 0)
        return false;
    array->left--;
    *item = item_at(values, array->field, array->wire);
    skip_items(values, array->field, 1, &array->wire);
    return wire_ok(&array->wire);
}
