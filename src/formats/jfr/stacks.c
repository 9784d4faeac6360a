#include "formats/jfr/stacks.h"

#include "formats/java_source.h"

/* Stands for a method that the JVM generated, whose name differs from run to run. */
#define HIDDEN_FRAME ROOT_FRAME

/* The spaces of `known`. Those below the first are kinds of frame, and hold methods. */
enum {
    AS_STACK = KIND_COUNT,
    AS_INCOMPLETE_STACK,
    AS_THREAD,
    AS_LOCATION, /* by frame and line */
};

void jfr_stacks_free(struct jfr_stacks *stacks)
{
    id_map_free(&stacks->known);
    ARRAY_FREE(stacks->path);
    ARRAY_FREE(stacks->locations);
    buffer_free(&stacks->name);
    buffer_free(&stacks->module);
}

static uint32_t recall(const struct jfr_stacks *stacks, uint32_t space, struct jfr_value value)
{
    return id_map_get(&stacks->known, space, value.constant);
}

static void note(struct jfr_stacks *stacks, uint32_t space, struct jfr_value value, uint32_t result)
{
    if (value.constant != NO_ID)
        id_map_set(&stacks->known, space, value.constant, result);
}

struct frame_type {
    const char *description;
    enum frame_kind kind;
    bool outside_java; /* for certain */
};

static struct frame_type type_of(struct jfr_stacks *stacks, struct jfr_value frame)
{
    /* The last two are async-profiler's. */
    static const struct frame_type types[] = {
        {"Interpreted", KIND_INTERPRETED, false},
        {"Inlined", KIND_INLINED, false},
        {"Native", KIND_LIBRARY, false},
        {"C++", KIND_LIBRARY, true},
        {"Kernel", KIND_KERNEL, true},
    };
    stacks->name.length = 0;
    jfr_get_text(stacks->values, frame, "type", &stacks->name);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (span_is(buffer_span(&stacks->name), types[i].description))
            return types[i];
    }
    return (struct frame_type){"", KIND_JIT, false};
}

static uint32_t marker(struct jfr_stacks *stacks, const char *name)
{
    return reader_frame(stacks->context, span_of(name), SPAN(""), KIND_UNKNOWN);
}

/* "Native" is a Java method to the JVM, but C to async-profiler, which makes up a signature. */
static bool is_c_function(struct jfr_stacks *stacks, struct jfr_value method,
                          struct jfr_value class)
{
    stacks->name.length = stacks->module.length = 0;
    jfr_get_text(stacks->values, method, "descriptor", &stacks->name);
    jfr_get_text(stacks->values, class, "name", &stacks->module);
    return span_is(buffer_span(&stacks->name), "()L;") ||
           frame_kind_of_module(buffer_span(&stacks->module)) == KIND_LIBRARY;
}

/* async-profiler gives the library in place of the class. */
static uint32_t name_function(struct jfr_stacks *stacks, struct jfr_value method,
                              struct jfr_value class, enum frame_kind kind)
{
    stacks->name.length = stacks->module.length = 0;
    jfr_get_text(stacks->values, method, "name", &stacks->name);
    jfr_get_text(stacks->values, class, "name", &stacks->module);
    if (stacks->name.length == 0)
        return NO_ID;
    struct span module = buffer_span(&stacks->module);
    span_drop_suffix(&module, " (deleted)");
    return reader_frame(stacks->context, buffer_span(&stacks->name), module, kind);
}

/* NO_ID if the method or its name is missing. */
static uint32_t name_method(struct jfr_stacks *stacks, struct jfr_value method,
                            struct frame_type type)
{
    struct jfr_values *values = stacks->values;
    if (jfr_get_integer(values, method, "hidden"))
        return HIDDEN_FRAME;
    struct jfr_value class = jfr_get(values, method, "type");
    if (type.outside_java || (type.kind == KIND_LIBRARY && is_c_function(stacks, method, class)))
        return name_function(stacks, method, class, type.kind);
    stacks->name.length = stacks->module.length = 0;
    jfr_get_text(values, class, "name", &stacks->name);
    buffer_replace(&stacks->name, '/', '.');
    buffer_separate(&stacks->name, ".");
    size_t prefix = stacks->name.length;
    jfr_get_text(values, method, "name", &stacks->name);
    if (stacks->name.length == prefix)
        return NO_ID;
    jfr_get_text(values, jfr_get(values, jfr_get(values, class, "package"), "module"), "name",
                 &stacks->module);
    return reader_frame(stacks->context, buffer_span(&stacks->name), buffer_span(&stacks->module),
                        type.kind);
}

static uint32_t frame_of(struct jfr_stacks *stacks, struct jfr_value item)
{
    struct jfr_value method = jfr_get(stacks->values, item, "method");
    struct frame_type type = type_of(stacks, item);
    uint32_t frame = recall(stacks, type.kind, method);
    if (frame != NO_ID)
        return frame;
    frame = name_method(stacks, method, type);
    note(stacks, type.kind, method, frame);
    stacks->incomplete = stacks->incomplete || frame == NO_ID;
    return frame == NO_ID ? marker(stacks, UNKNOWN_NAME) : frame;
}

static uint32_t location_of(struct jfr_stacks *stacks, struct jfr_value item, uint32_t frame)
{
    const struct frames *frames = &stacks->context->builder->profile.frames;
    if (!reader_keeps_lines(stacks->context) || frames_at(frames, frame)->kind == KIND_UNKNOWN)
        return NO_LOCATION;
    uint32_t line = (uint32_t)jfr_get_integer(stacks->values, item, "lineNumber");
    uint64_t key = (uint64_t)frame << 32 | line;
    uint32_t location = id_map_get(&stacks->known, AS_LOCATION, key);
    if (location == NO_ID) {
        location = java_location(stacks->context, frames_name(frames, frame), SPAN(""), line);
        id_map_set(&stacks->known, AS_LOCATION, key, location);
    }
    return location;
}

static uint32_t build_stack(struct jfr_stacks *stacks, struct jfr_value trace)
{
    struct jfr_values *values = stacks->values;
    stacks->incomplete = !jfr_exists(trace);
    stacks->path.count = stacks->locations.count = 0;
    struct jfr_array frames = jfr_get_array(values, trace, "frames");
    bool truncated = jfr_get_integer(values, trace, "truncated");
    for (struct jfr_value item; jfr_next_item(values, &frames, &item);) {
        uint32_t frame = frame_of(stacks, item);
        if (frame == HIDDEN_FRAME)
            continue;
        ARRAY_PUSH(stacks->path, frame);
        ARRAY_PUSH(stacks->locations, location_of(stacks, item, frame));
    }
    if (truncated || stacks->path.count == 0)
        ARRAY_PUSH(stacks->path, marker(stacks, truncated ? TRUNCATED_NAME : UNKNOWN_NAME));
    if (wire_ok(&trace.wire) && !reader_check_depth(stacks->context, stacks->path.count))
        wire_locate_error(&trace.wire);
    return reader_stack_at(stacks->context, ROOT_STACK, &stacks->path, &stacks->locations);
}

uint32_t jfr_stack(struct jfr_stacks *stacks, struct jfr_value trace)
{
    uint32_t stack = recall(stacks, AS_STACK, trace);
    stacks->incomplete = stack == NO_ID;
    if (stack == NO_ID)
        stack = recall(stacks, AS_INCOMPLETE_STACK, trace);
    if (stack == NO_ID) {
        stack = build_stack(stacks, trace);
        note(stacks, stacks->incomplete ? AS_INCOMPLETE_STACK : AS_STACK, trace, stack);
    }
    return stack;
}

uint32_t jfr_thread(struct jfr_stacks *stacks, struct jfr_value thread, int64_t pid)
{
    struct jfr_values *values = stacks->values;
    uint32_t id = recall(stacks, AS_THREAD, thread);
    if (id != NO_ID || !jfr_exists(thread))
        return id;
    stacks->name.length = 0;
    jfr_get_text(values, thread, "javaName", &stacks->name);
    if (stacks->name.length == 0)
        jfr_get_text(values, thread, "osName", &stacks->name);
    if (stacks->name.length == 0 && jfr_get_integer(values, thread, "virtual"))
        buffer_add(&stacks->name, "virtual threads");
    uint64_t tid = jfr_get_integer(values, thread, "osThreadId");
    id = reader_thread(stacks->context, buffer_span(&stacks->name), pid,
                       tid > 0 && tid <= INT64_MAX ? (int64_t)tid : NO_PID);
    note(stacks, AS_THREAD, thread, id);
    return id;
}
