#include "output/pprof_tables.h"

#include "formats/pprof/escape.h"
#include "formats/pprof/protobuf.h"
#include "formats/pprof/schema.h"

void pprof_tables_init(struct pprof_tables *tables, const struct excerpt *excerpt)
{
    *tables = (struct pprof_tables){
        .excerpt = excerpt,
        .has_module = allocate(frames_name_count(&excerpt->frames), sizeof *tables->has_module),
        .ends = allocate(excerpt->shape.stack_count, sizeof *tables->ends),
    };
    pprof_string(tables, SPAN(""));
}

void pprof_tables_free(struct pprof_tables *tables)
{
    strings_free(&tables->strings);
    strings_free(&tables->mappings);
    strings_free(&tables->functions);
    strings_free(&tables->locations);
    ARRAY_FREE(tables->limits);
    free(tables->has_module);
    free(tables->ends);
    buffer_free(&tables->location);
    buffer_free(&tables->part);
    buffer_free(&tables->text);
}

static const struct frame *frame_at(const struct excerpt *excerpt, uint32_t stack)
{
    return frames_at(&excerpt->frames, excerpt_frame(excerpt, stack));
}

static struct span path_at(const struct excerpt *excerpt, uint32_t stack)
{
    const struct module *module = excerpt_module(excerpt, stack);
    return module ? span_of(module->path)
                  : frames_module(&excerpt->frames, excerpt_frame(excerpt, stack));
}

static uint64_t address_at(const struct excerpt *excerpt, uint32_t stack)
{
    uint32_t location = stacks_location(&excerpt->profile->stacks, stack);
    return location ? line_table_address(excerpt->lines, excerpt->profile, location) : 0;
}

/* It starts at 0, so that addresses are those of the file. Returns 0 if there is no module. */
static uint32_t add_mapping(struct pprof_tables *tables, uint32_t stack, uint64_t address)
{
    const struct excerpt *excerpt = tables->excerpt;
    const struct module *module = excerpt_module(excerpt, stack);
    if (frame_at(excerpt, stack)->module == NO_ID)
        return 0;
    tables->has_module[frame_at(excerpt, stack)->module] = true;

    struct buffer *out = &tables->part;
    out->length = 0;
    protobuf_put_integer(out, MAPPING_FILE, pprof_string(tables, path_at(excerpt, stack)));
    protobuf_put_integer(out, MAPPING_BUILD_ID,
                         pprof_string(tables, span_of(module ? module->build_id : "")));
    /* These keep pprof from looking for the file. */
    for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINES; flag++)
        protobuf_put_integer(out, flag, true);
    uint32_t index = strings_intern(&tables->mappings, buffer_span(out));
    if (index == tables->limits.count)
        ARRAY_PUSH(tables->limits, 0);
    tables->limits.items[index] = MAX(tables->limits.items[index], address + 1);
    if (!tables->program && frame_kind_of_module(path_at(excerpt, stack)) == KIND_PROGRAM)
        tables->program = index + 1;
    return index + 1;
}

/* pprof has no kinds of frame, so the system name states one that is not the `evident` one. */
static uint32_t add_function(struct pprof_tables *tables, const struct frame *frame,
                             struct span file, enum frame_kind evident)
{
    struct span name = frames_text(&tables->excerpt->frames, frame->name);
    struct buffer *out = &tables->part;
    out->length = 0;
    protobuf_put_integer(out, FUNCTION_NAME, pprof_string(tables, name));
    if (frame->kind != evident) {
        buffer_set(&tables->text, name);
        buffer_printf(&tables->text, " [%s]", frame_kind_name(frame->kind));
        protobuf_put_integer(out, FUNCTION_SYSTEM_NAME,
                             pprof_string(tables, buffer_span(&tables->text)));
    }
    protobuf_put_integer(out, FUNCTION_FILE, pprof_string(tables, file));
    return strings_intern(&tables->functions, buffer_span(out)) + 1;
}

static void add_line(struct pprof_tables *tables, uint32_t stack, enum frame_kind evident)
{
    const struct excerpt *excerpt = tables->excerpt;
    struct source_line line = line_table_find(excerpt->lines, excerpt->profile, stack);
    uint32_t function = add_function(tables, frame_at(excerpt, stack),
                                     line_table_file(excerpt->lines, line.file), evident);
    tables->part.length = 0;
    protobuf_put_integer(&tables->part, LINE_FUNCTION, function);
    protobuf_put_integer(&tables->part, LINE_NUMBER, line.number);
    protobuf_put_bytes(&tables->location, LOCATION_LINE, buffer_span(&tables->part));
}

/* The lines of one location share their mapping and their address. */
static bool is_inlined_in_caller(const struct excerpt *excerpt, uint32_t stack)
{
    uint32_t caller = excerpt_caller(excerpt, stack);
    return frame_at(excerpt, stack)->kind == KIND_INLINED &&
           frame_at(excerpt, caller)->kind != KIND_PROCESS &&
           span_equal(path_at(excerpt, stack), path_at(excerpt, caller)) &&
           address_at(excerpt, stack) == address_at(excerpt, caller);
}

static struct stack_end add_location(struct pprof_tables *tables, uint32_t stack)
{
    const struct excerpt *excerpt = tables->excerpt;
    uint64_t address = address_at(excerpt, stack);
    tables->location.length = 0;
    protobuf_put_integer(&tables->location, LOCATION_MAPPING, add_mapping(tables, stack, address));
    protobuf_put_integer(&tables->location, LOCATION_ADDRESS, address);
    for (; is_inlined_in_caller(excerpt, stack); stack = excerpt_caller(excerpt, stack))
        add_line(tables, stack, KIND_INLINED);
    add_line(tables, stack, frame_kind_of_module(path_at(excerpt, stack)));
    return (struct stack_end){strings_intern(&tables->locations, buffer_span(&tables->location)) +
                                  1,
                              excerpt_caller(excerpt, stack)};
}

void pprof_append_stack(struct pprof_tables *tables, struct buffer *out, uint32_t stack)
{
    for (; stack != ROOT_STACK; stack = tables->ends[stack].rest) {
        if (!tables->ends[stack].location)
            tables->ends[stack] = add_location(tables, stack);
        protobuf_put_varint(out, tables->ends[stack].location);
    }
}

bool pprof_has_module(const struct pprof_tables *tables, const struct module *module)
{
    uint32_t name =
        frames_find_text(&tables->excerpt->frames, span_basename(span_of(module->path)));
    return name != NO_ID && tables->has_module[name];
}

static void write_field(struct pprof_tables *tables, struct sink *sink, unsigned number,
                        struct span bytes)
{
    tables->text.length = 0;
    protobuf_put_bytes(&tables->text, number, bytes);
    sink_write(sink, buffer_span(&tables->text));
}

static void write_message(struct pprof_tables *tables, struct sink *sink, unsigned number,
                          const struct strings *messages, uint32_t id)
{
    _Static_assert(MAPPING_ID == LOCATION_ID && FUNCTION_ID == LOCATION_ID,
                   "ids are written alike");
    tables->part.length = 0;
    protobuf_put_integer(&tables->part, LOCATION_ID, id);
    if (number == PROFILE_MAPPING)
        protobuf_put_integer(&tables->part, MAPPING_LIMIT, tables->limits.items[id - 1]);
    buffer_append(&tables->part, strings_text(messages, id - 1));
    write_field(tables, sink, number, buffer_span(&tables->part));
}

/* `first` is the id of one that goes before the others, or 0. */
static void write_messages(struct pprof_tables *tables, struct sink *sink, unsigned number,
                           const struct strings *messages, uint32_t first)
{
    if (first)
        write_message(tables, sink, number, messages, first);
    for (uint32_t id = 1; id <= strings_count(messages) && sink_ok(sink); id++) {
        if (id != first)
            write_message(tables, sink, number, messages, id);
    }
}

bool pprof_tables_choose_escapes(struct pprof_tables *tables)
{
    for (uint32_t i = 0; i < strings_count(&tables->strings) && !tables->escapes; i++)
        tables->escapes = pprof_needs_escape(strings_text(&tables->strings, i));
    return tables->escapes;
}

static void write_string(struct pprof_tables *tables, struct sink *sink, struct span text)
{
    if (tables->escapes) {
        tables->part.length = 0;
        pprof_escape(&tables->part, text);
        text = buffer_span(&tables->part);
    }
    write_field(tables, sink, PROFILE_STRING, text);
}

void pprof_tables_write(struct pprof_tables *tables, struct sink *sink)
{
    /* pprof names a profile after its first mapping. */
    write_messages(tables, sink, PROFILE_MAPPING, &tables->mappings, tables->program);
    write_messages(tables, sink, PROFILE_LOCATION, &tables->locations, 0);
    write_messages(tables, sink, PROFILE_FUNCTION, &tables->functions, 0);
    for (uint32_t i = 0; i < strings_count(&tables->strings) && sink_ok(sink); i++)
        write_string(tables, sink, strings_text(&tables->strings, i));
}
