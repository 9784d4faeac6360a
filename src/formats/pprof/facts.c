#include "formats/pprof/facts.h"

#include <inttypes.h>

/* pprof prints comments above its reports, unless they start with '#'. */
#define SHOWN "ncflame "
#define HIDDEN "#ncflame "

enum {
    MOST_DECIMALS = 9
};

enum fact_type {
    FACT_TEXT,
    FACT_FLAG,
    FACT_SIZE, /* 32 bits */
    FACT_COUNT,
    FACT_TIME,
};

#define AT(member) offsetof(struct export_facts, member)

static const struct fact {
    const char *key;
    enum fact_type type;
    size_t offset;
} table[] = {
    {"export", FACT_COUNT, AT(form.version)},
    {"decimals", FACT_COUNT, AT(form.decimals)},
    {"intervals", FACT_FLAG, AT(form.has_intervals)},
    {"inlines_on_demand", FACT_FLAG, AT(form.inlines_on_demand)},
    {"command", FACT_TEXT, AT(input.command)},
    {"profiler_version", FACT_TEXT, AT(input.version)},
    {"filters", FACT_TEXT, AT(input.filters)},
    {"modified", FACT_TIME, AT(input.modified)},
    {"first_time", FACT_TIME, AT(input.first_time)},
    {"last_time", FACT_TIME, AT(input.last_time)},
    {"frequency", FACT_COUNT, AT(input.frequency)},
    {"lost_samples", FACT_COUNT, AT(input.lost_samples)},
    {"kept_records", FACT_COUNT, AT(input.kept_records)},
    {"throttles", FACT_COUNT, AT(input.throttles)},
    {"unwound", FACT_FLAG, AT(input.unwinding.used)},
    {"stack_copy", FACT_SIZE, AT(input.unwinding.copy_size)},
    {"stacks_outgrown", FACT_COUNT, AT(input.unwinding.outgrown)},
    {"stacks_lost", FACT_COUNT, AT(input.unwinding.lost)},
    {"lines", FACT_COUNT, AT(input.lines)},
    {"skipped_lines", FACT_COUNT, AT(input.skipped_lines)},
    {"first_skipped_line", FACT_COUNT, AT(input.first_skipped_line)},
    {"from_perf", FACT_FLAG, AT(input.from_perf)},
    {"marks_cuts", FACT_FLAG, AT(input.marks_cuts)},
    {"call_graphs", FACT_FLAG, AT(input.has_call_graphs)},
    {"estimated", FACT_FLAG, AT(input.estimated)},
};

static const char *const module_states[] = {
    [MODULE_UNSOUGHT] = "unsought",   [MODULE_FOUND] = "found",       [MODULE_MISSING] = "missing",
    [MODULE_DIFFERENT] = "different", [MODULE_DOUBTFUL] = "doubtful", [MODULE_HIDDEN] = "hidden",
};

/* Writing */

static void describe(struct strings *comments, const char *format, ...) PRINTF_LIKE(2, 3);

static void describe(struct strings *comments, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    strings_intern(comments, buffer_span(&text));
    buffer_free(&text);
}

static uint64_t number_at(const void *place, enum fact_type type)
{
    if (type == FACT_FLAG)
        return *(const bool *)place;
    if (type == FACT_SIZE)
        return *(const uint32_t *)place;
    return type == FACT_TIME ? (uint64_t)MAX(*(const int64_t *)place, 0) : *(const uint64_t *)place;
}

void facts_describe(struct strings *comments, const struct export_facts *facts)
{
    for (const struct fact *fact = table; fact < table + COUNT_OF(table); fact++) {
        const void *place = (const char *)facts + fact->offset;
        if (fact->type == FACT_TEXT) {
            if (*(const char *const *)place)
                describe(comments, SHOWN "%s: %s", fact->key, *(const char *const *)place);
        } else if (number_at(place, fact->type)) {
            describe(comments, HIDDEN "%s: %" PRIu64, fact->key, number_at(place, fact->type));
        }
    }
}

void facts_describe_event(struct strings *comments, uint32_t event, enum quantity quantity)
{
    describe(comments, HIDDEN "quantity: %" PRIu32 " %s", event, quantity_name(quantity));
}

void facts_describe_module(struct strings *comments, const struct module *module)
{
    describe(comments, HIDDEN "module: %s %" PRId64 " %s %s", module_states[module->state],
             MAX(module->modified, 0), *module->build_id ? module->build_id : "-", module->path);
}

void facts_describe_title(struct strings *comments, const struct process_title *title)
{
    describe(comments, HIDDEN "title: %" PRId64 " %s\t%s", title->pid, title->comm, title->text);
}

void facts_describe_warning(struct strings *comments, const struct warning *warning)
{
    /* That one is made again from the counts. */
    if (warning->kind != WARNING_SKIPPED)
        describe(comments, SHOWN "%s: %s",
                 warning->kind == WARNING_INCOMPLETE ? "incomplete" : "warning", warning->text);
}

/* Reading */

static void read_fact(void *place, enum fact_type type, struct reader_context *context,
                      struct span value)
{
    uint64_t number = 0;
    if (type == FACT_TEXT)
        *(const char **)place = reader_keep(context, value);
    else if (!span_to_u64(value, &number))
        return;
    else if (type == FACT_FLAG)
        *(bool *)place = number != 0;
    else if (type == FACT_SIZE)
        *(uint32_t *)place = (uint32_t)MIN(number, UINT32_MAX);
    else if (type == FACT_TIME)
        *(int64_t *)place = (int64_t)MIN(number, (uint64_t)LATEST_TIME);
    else
        *(uint64_t *)place = number;
}

/* "STATE MODIFIED BUILD-ID PATH". It gets no inode, so no file is ever opened for it. */
static void read_module(struct reader_context *context, struct span value)
{
    struct module module = {0};
    struct span state = span_take_field(&value, ' ');
    for (size_t i = 0; i < COUNT_OF(module_states); i++)
        module.state = span_is(state, module_states[i]) ? (enum module_state)i : module.state;
    read_fact(&module.modified, FACT_TIME, context, span_take_field(&value, ' '));
    struct span id = span_take_field(&value, ' ');
    module.build_id = span_is(id, "-") ? "" : reader_keep(context, id);
    module.path = reader_keep(context, value);
    reader_module(context, module);
}

static void read_quantity(struct export_facts *facts, struct span value)
{
    uint64_t event = 0;
    if (span_to_u64(span_take_field(&value, ' '), &event) && event < MAX_EVENTS)
        id_map_set(&facts->quantities, 0, event, quantity_parse(value));
}

static void read_title(struct reader_context *context, struct span value)
{
    int64_t pid = thread_parse_id(span_take_field(&value, ' '));
    struct span comm = span_take_field(&value, '\t');
    builder_title(context->builder, pid, comm, value);
}

/* Each new one is compared with all before it, so a file may not bring any number. */
static void read_warning(struct reader_context *context, enum warning_kind kind, struct span text)
{
    enum {
        MOST_WARNINGS = 1000
    };
    struct warnings *warnings = &context->builder->profile.warnings;
    if (warnings->list.count < MOST_WARNINGS)
        warnings_add(warnings, context->input, kind, "%.*s", SPAN_ARGS(text));
}

bool facts_read(struct export_facts *facts, struct reader_context *context, struct span comment)
{
    if (!span_drop_prefix(&comment, SHOWN) && !span_drop_prefix(&comment, HIDDEN))
        return true;
    struct span key = span_take_field(&comment, ':');
    span_drop_prefix(&comment, " ");
    if (!facts->form.version && !span_is(key, "export"))
        return true;

    if (span_is(key, "module"))
        read_module(context, comment);
    else if (span_is(key, "quantity"))
        read_quantity(facts, comment);
    else if (span_is(key, "title"))
        read_title(context, comment);
    else if (span_is(key, "warning"))
        read_warning(context, WARNING_OTHER, comment);
    else if (span_is(key, "incomplete"))
        read_warning(context, WARNING_INCOMPLETE, comment);
    for (const struct fact *fact = table; fact < table + COUNT_OF(table); fact++) {
        if (span_is(key, fact->key))
            read_fact((char *)facts + fact->offset, fact->type, context, comment);
    }
    if (facts->form.decimals > MOST_DECIMALS)
        return FAIL(&context->error, "weights have more than %d decimals", MOST_DECIMALS);
    return facts->form.version <= EXPORT_VERSION ||
           FAIL(&context->error, "a later ncflame wrote this export; open it with that version");
}
