#include "formats/pprof/samples.h"

#include <inttypes.h>

#include "base/number.h"
#include "symbols/demangle.h"

/* A unit of work is one frame of a stack, or 64 bytes of a name. Real profiles need 1 to 3. */
enum {
    WORK_PER_BYTE = 32,
    FREE_WORK = 1 << 20,
};

void pprof_samples_free(struct pprof_samples *samples)
{
    ARRAY_FREE(samples->exported.events);
    id_map_free(&samples->exported.facts.quantities);
    strings_free(&samples->demangled);
    strings_free(&samples->types);
    ARRAY_FREE(samples->series);
    ARRAY_FREE(samples->base_series);
    ARRAY_FREE(samples->frames);
    ARRAY_FREE(samples->locations);
    id_map_free(&samples->location_ids);
}

static bool charge(struct pprof_samples *samples, uint64_t work)
{
    samples->work += work;
    if (samples->work > FREE_WORK + WORK_PER_BYTE * samples->input_size)
        return FAIL(&samples->context->error,
                    "the stacks expand past the limit of %d frames for each byte of input",
                    WORK_PER_BYTE);
    return true;
}

bool pprof_charge_name(struct pprof_samples *samples, struct span name)
{
    return charge(samples, name.length / 64);
}

struct span pprof_demangle(struct pprof_samples *samples, struct span name)
{
    /* macOS puts one more underscore in front. */
    struct span symbol = span_from(name, span_starts(name, "__"));
    if (!span_starts(symbol, "_Z") && !span_starts(symbol, "_R"))
        return name;
    struct buffer mangled = {0};
    struct buffer plain = {0};
    buffer_set(&mangled, symbol);
    demangle_append(&plain, buffer_string(&mangled));
    if (!span_is(buffer_span(&plain), buffer_string(&mangled)))
        name = strings_text(&samples->demangled,
                            strings_intern(&samples->demangled, buffer_span(&plain)));
    buffer_free(&mangled);
    buffer_free(&plain);
    return name;
}

/* Types */

/* The unit "count" says nothing, but the type tells what was counted. */
static struct span unit_of(struct span type, struct span unit)
{
    static const struct {
        const char *type_ending;
        const char *unit;
    } counted[] = {
        {"samples", UNIT_SAMPLES},      {"sample", UNIT_SAMPLES},    {"objects", "objects"},
        {"allocations", "objects"},     {"goroutine", "goroutines"}, {"goroutines", "goroutines"},
        {"contentions", "contentions"}, {"threadcreate", "threads"},
    };
    if (!span_is(unit, "count"))
        return unit;
    for (size_t i = 0; i < COUNT_OF(counted); i++) {
        if (span_ends(type, counted[i].type_ending))
            return span_of(counted[i].unit);
    }
    return SPAN("events");
}

/* Text may hold several dumps, whose types of one name share a series. */
static bool check_unit(struct reader_context *context, uint16_t index, struct span unit)
{
    const struct series *series = reader_series_at(context, index);
    return span_is(span_head(unit, span_find_byte(unit, '\0')), series->unit) ||
           FAIL(&context->error, "%s is in %s and then in %.*s; give each dump a file of its own",
                series->event, series->unit, SPAN_ARGS(unit));
}

bool pprof_add_type(struct pprof_samples *samples, struct span type, struct span unit)
{
    enum {
        LONGEST = 200
    };
    struct buffer event = {0};
    buffer_printf(&event, "%.*s", SPAN_ARGS(span_head(type.length ? type : unit, LONGEST)));
    /* Types of one name would otherwise be added together. */
    while (strings_find(&samples->types, buffer_span(&event)) != NO_ID)
        buffer_printf(&event, "#%zu", samples->series.count + 1);
    strings_intern(&samples->types, buffer_span(&event));

    uint16_t series = 0;
    unit = span_head(unit_of(type, unit), LONGEST);
    bool ok =
        reader_series(samples->context, event_type_by_name(buffer_span(&event), unit), &series) &&
        check_unit(samples->context, series, unit);
    ARRAY_PUSH(samples->series, series);
    buffer_free(&event);
    return ok;
}

void pprof_prefer_type(struct pprof_samples *samples, struct span type)
{
    if (samples->series.count == 0)
        return;
    uint32_t index = strings_find(&samples->types, type);
    uint16_t series = index == NO_ID ? ARRAY_LAST(samples->series) : samples->series.items[index];
    reader_series_at(samples->context, series)->preferred = true;
}

static bool add_base_series(struct pprof_samples *samples)
{
    struct reader_context *context = samples->context;
    if (reader_input(context)->side == SIDE_BASE)
        return FAIL(&context->error, "this profile is a difference, so it cannot be the base of "
                                     "another; open it alone");
    for (size_t i = 0; i < samples->series.count; i++) {
        struct series after = *reader_series_at(context, samples->series.items[i]);
        uint16_t before = 0;
        if (!builder_series(context->builder, context->input, SIDE_BASE, series_type(&after),
                            &before, &context->error))
            return false;
        reader_series_at(context, before)->preferred = after.preferred;
        ARRAY_PUSH(samples->base_series, before);
    }
    return true;
}

/* Locations */

static uint32_t frame_of(struct pprof_samples *samples, struct pprof_line line, uint64_t address,
                         struct span path)
{
    struct span module = span_basename(path);
    struct buffer name = {0};
    if (!line.has_kind)
        line.kind = line.inlined ? KIND_INLINED : frame_kind_of_module(path);
    if (line.kind == KIND_UNKNOWN) {
        line.name = exported_unknown_name(&samples->exported, line.name, module, &name);
    } else if (line.name.length == 0 && !is_exported(&samples->exported)) {
        buffer_printf(&name, "0x%" PRIx64, address);
        line.name = buffer_span(&name);
        line.kind = KIND_UNKNOWN;
    }
    uint32_t frame = reader_frame(samples->context, line.name, module, line.kind);
    buffer_free(&name);
    return frame;
}

/* NO_ID for a mapping that is not a file. */
static uint32_t module_of(struct reader_context *context, struct pprof_mapping *mapping)
{
    if (!mapping->module && span_contains(mapping->file, "/")) {
        bool has_id = span_all(mapping->build_id, is_hex_digit) && mapping->build_id.length <= 128;
        struct module module = {.path = reader_keep(context, mapping->file),
                                .build_id = has_id ? reader_keep(context, mapping->build_id) : ""};
        mapping->module = reader_module(context, module) + 1;
    }
    return mapping->module ? mapping->module - 1 : NO_ID;
}

/* `place` has the address, the module and the depth. */
static uint32_t location_of(struct reader_context *context, struct location place,
                            struct pprof_line line)
{
    struct locations *locations = &context->builder->profile.locations;
    place.line = line.number <= UINT32_MAX ? (uint32_t)line.number : 0;
    if (!reader_keeps_lines(context) || !(place.address || place.line || line.file.length))
        return NO_LOCATION;
    place.file = line.file.length ? strings_intern(&locations->files, line.file) : NO_ID;
    return locations_intern(locations, place);
}

bool pprof_has_location(const struct pprof_samples *samples, uint64_t id)
{
    return id_map_get(&samples->location_ids, 0, id) != NO_ID;
}

bool pprof_add_location(struct pprof_samples *samples, uint64_t id, uint64_t address,
                        struct pprof_mapping *mapping, const struct pprof_line *lines, size_t count)
{
    if (pprof_has_location(samples, id))
        return FAIL(&samples->context->error, "location %" PRIu64 " is defined twice", id);
    if (count > 1 && address && exported_hides_inlines(&samples->exported)) {
        lines += count - 1;
        count = 1;
    }
    struct pprof_location location = {samples->frames.count, MAX(count, 1)};
    id_map_set(&samples->location_ids, 0, id, (uint32_t)samples->locations.count);
    ARRAY_PUSH(samples->locations, location);

    struct span path = mapping ? mapping->file : SPAN("");
    struct location place = {.address = address,
                             .module = mapping ? module_of(samples->context, mapping) : NO_ID};
    if (mapping && address && address >= mapping->start)
        place.address = address - mapping->start + mapping->offset;
    for (size_t i = 0; i < location.count; i++) {
        struct pprof_line line = count ? lines[i] : (struct pprof_line){.name = SPAN("")};
        if (!pprof_charge_name(samples, line.name) || !pprof_charge_name(samples, path) ||
            !pprof_charge_name(samples, line.file))
            return false;
        place.depth = (uint32_t)(location.count - 1 - i);
        ARRAY_PUSH(samples->frames,
                   (struct pprof_frame){frame_of(samples, line, address, path),
                                        location_of(samples->context, place, line), line.dropped});
    }
    return true;
}

/* Samples */

static bool find_stack(struct pprof_samples *samples, const uint64_t *ids, size_t count,
                       const struct pprof_labels *labels, uint32_t *stack)
{
    struct reader_context *context = samples->context;
    size_t depth = 0;
    bool kept_one = false; /* as in pprof, frames at the very root are never dropped */
    while (count-- > 0) {
        uint32_t index = id_map_get(&samples->location_ids, 0, ids[count]);
        if (index == NO_ID)
            return FAIL(&context->error,
                        "a sample names location %" PRIu64 ", which is not defined", ids[count]);
        struct pprof_location location = samples->locations.items[index];
        depth += location.count;
        if (!reader_check_depth(context, depth) || !charge(samples, location.count))
            return false;
        for (size_t i = location.count; i-- > 0;) {
            struct pprof_frame frame = samples->frames.items[location.first + i];
            if (frame.dropped && kept_one)
                return true;
            kept_one = kept_one || !frame.dropped;
            if (*stack == ROOT_STACK && is_exported(&samples->exported))
                frame.frame = exported_root_frame(&samples->exported, frame.frame, labels);
            if (frame.frame != NO_ID)
                *stack = reader_child_at(context, *stack, frame.frame, frame.location);
        }
    }
    if (depth == 0 && !is_exported(&samples->exported))
        *stack = reader_child(context, *stack,
                              reader_frame(context, SPAN(UNKNOWN_NAME), SPAN(""), KIND_UNKNOWN));
    return true;
}

static bool is_negative(uint64_t value)
{
    return value > INT64_MAX;
}

static uint64_t magnitude(uint64_t value)
{
    return is_negative(value) ? 0 - value : value;
}

bool pprof_add_sample(struct pprof_samples *samples, const uint64_t *locations, size_t depth,
                      const uint64_t *values, const struct pprof_labels *labels)
{
    uint32_t stack = ROOT_STACK;
    if (!find_stack(samples, locations, depth, labels, &stack))
        return false;
    if (is_exported(&samples->exported))
        return exported_add_sample(&samples->exported, stack, values, labels);

    struct sample sample = pprof_labels_sample(labels, samples->context);
    sample.stack = stack;
    uint32_t counter = strings_find(&samples->types, SPAN("samples"));
    sample.count = counter == NO_ID ? 0 : (uint32_t)MIN(magnitude(values[counter]), UINT32_MAX);
    for (size_t i = 0; i < samples->series.count; i++) {
        bool before = is_negative(values[i]);
        if (before && samples->base_series.count == 0 && !add_base_series(samples))
            return false;
        sample.series = before ? samples->base_series.items[i] : samples->series.items[i];
        sample.weight = magnitude(values[i]);
        if (sample.weight && !reader_add(samples->context, sample))
            return false;
    }
    return true;
}
