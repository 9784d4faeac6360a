#include "formats/pprof/facts.h"
#include "formats/perf_command.h"

#include <inttypes.h>

/* pprof prints comments above its reports, unless they start with '#'. */
#define SHOWN "ncflame "
#define HIDDEN "#ncflame "

enum {
    MOST_DECIMALS = 9
};

/* Release 8d4fb1f wrote these flags where there are now "profiler", "callers" and "names". */
enum old_flag {
    OLD_FROM_PERF,
    OLD_MARKS_CUTS,
    OLD_CALL_GRAPHS,
    OLD_UNWOUND,
    OLD_FLAGS,
};

static const char *const old_keys[OLD_FLAGS] = {"from_perf", "marks_cuts", "call_graphs",
                                                "unwound"};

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

static void describe_number(struct strings *comments, const char *key, uint64_t number)
{
    if (number)
        describe(comments, HIDDEN "%s: %" PRIu64, key, number);
}

void facts_describe(struct strings *comments, const struct export_facts *facts)
{
    describe_number(comments, "export", facts->form.version);
    describe_number(comments, "decimals", facts->form.decimals);
    describe_number(comments, "intervals", facts->form.has_intervals);
    describe_number(comments, "inlines_on_demand", facts->form.inlines_on_demand);
    describe_number(comments, "first_time", facts->form.first_time);
    describe_number(comments, "last_time", facts->form.last_time);
    for (struct stated_fact fact = {0}; recording_next_fact(&facts->recording, &fact);)
        describe(comments, "%s%s: %s", fact.is_text ? SHOWN : HIDDEN, fact.key,
                 buffer_string(&fact.value));
}

void facts_describe_event(struct strings *comments, uint32_t event, enum quantity quantity)
{
    describe(comments, HIDDEN "quantity: %" PRIu32 " %s", event, quantity_name(quantity));
}

void facts_describe_module(struct strings *comments, const struct module *module)
{
    describe(comments, HIDDEN "module: %s %" PRId64 " %s %s", module_states[module->state],
             MAX(module->modified, 0), *module->build_id ? module->build_id : "-", module->path);
    if (module->is_executable)
        describe(comments, HIDDEN "executable_module: %s", module->path);
    if (module->is_go)
        describe(comments, HIDDEN "go_module: %s", module->path);
    if (module->is_undated)
        describe(comments, HIDDEN "undated_module: %s", module->path);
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

static uint64_t number_in(struct span value)
{
    uint64_t number = 0;
    return span_to_u64(value, &number) ? number : 0;
}

static void read_form(struct export_form *form, struct span key, uint64_t number)
{
    if (span_is(key, "export"))
        form->version = number;
    else if (span_is(key, "decimals"))
        form->decimals = number;
    else if (span_is(key, "intervals"))
        form->has_intervals = number;
    else if (span_is(key, "inlines_on_demand"))
        form->inlines_on_demand = number;
    else if (span_is(key, "first_time"))
        form->first_time = MIN(number, (uint64_t)LATEST_TIME);
    else if (span_is(key, "last_time"))
        form->last_time = MIN(number, (uint64_t)LATEST_TIME);
}

/* It follows the comment of its module. */
static void read_module_flag(struct reader_context *context, struct span key, struct span path)
{
    struct profile *profile = &context->builder->profile;
    struct module *module = profile->modules.count ? &ARRAY_LAST(profile->modules) : NULL;
    if (!module || module->input != context->input || !span_is(path, module->path))
        return;
    module->is_executable |= span_is(key, "executable_module");
    module->is_go |= span_is(key, "go_module");
    module->is_undated |= span_is(key, "undated_module");
}

/* "STATE MODIFIED BUILD-ID PATH". It gets no inode, so no file is ever opened for it. */
static void read_module(struct reader_context *context, struct span value)
{
    struct module module = {0};
    struct span state = span_take_field(&value, ' ');
    for (size_t i = 0; i < COUNT_OF(module_states); i++)
        module.state = span_is(state, module_states[i]) ? (enum module_state)i : module.state;
    uint64_t modified = number_in(span_take_field(&value, ' '));
    module.modified = (int64_t)MIN(modified, (uint64_t)LATEST_TIME);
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
    else if (span_ends(key, "_module"))
        read_module_flag(context, key, comment);
    else if (span_is(key, "quantity"))
        read_quantity(facts, comment);
    else if (span_is(key, "title"))
        read_title(context, comment);
    else if (span_is(key, "warning"))
        read_warning(context, WARNING_OTHER, comment);
    else if (span_is(key, "incomplete"))
        read_warning(context, WARNING_INCOMPLETE, comment);
    else
        recording_set_fact(&facts->recording, key, comment, &context->builder->profile.texts);
    read_form(&facts->form, key, number_in(comment));
    for (enum old_flag flag = 0; flag < OLD_FLAGS; flag++)
        facts->old_flags |= span_is(key, old_keys[flag]) ? 1U << flag : 0;
    if (facts->form.decimals > MOST_DECIMALS)
        return FAIL(&context->error, "weights have more than %d decimals", MOST_DECIMALS);
    return facts->form.version <= EXPORT_VERSION ||
           FAIL(&context->error, "a later ncflame wrote this export; open it with that version");
}

static void migrate(struct reader_context *context, unsigned flags)
{
    struct recording *recording = reader_recording(context);
    if (!(flags & 1U << OLD_FROM_PERF)) {
        if (flags & 1U << OLD_MARKS_CUTS) {
            recording->profiler = recording->text.lines ? PROFILER_JFR_TEXT : PROFILER_JFR;
            recording->stacks.callers = CALLERS_MARKED;
        }
        return;
    }
    struct recording stated = *recording;
    recording->profiler = PROFILER_PERF;
    recording->stacks.names = recording->text.lines ? NAMES_CONVERTED : NAMES_EXPORTED;
    recording->stacks.callers = flags & 1U << OLD_UNWOUND       ? CALLERS_UNWOUND
                                : flags & 1U << OLD_CALL_GRAPHS ? CALLERS_UNCHECKED
                                                                : CALLERS_NOT_RECORDED;
    if (stated.command)
        perf_command_read(context, span_of(stated.command));
    if (stated.sampling.frequency)
        recording->sampling.frequency = stated.sampling.frequency;
    if (stated.stacks.copy_size)
        recording->stacks.copy_size = stated.stacks.copy_size;
}

void facts_finish(const struct export_facts *facts, struct reader_context *context)
{
    struct input *input = reader_input(context);
    struct recording own = input->recording;
    input->recording = facts->recording;
    input->recording.duration = own.duration;
    if (!input->recording.modified)
        input->recording.modified = own.modified;
    if (input->recording.stacks.names == NAMES_FROM_FILES)
        input->recording.stacks.names = NAMES_EXPORTED;
    migrate(context, facts->old_flags);
    if (facts->form.last_time) {
        input->last_time = (int64_t)facts->form.last_time;
        input->first_time = MIN((int64_t)facts->form.first_time, input->last_time);
    }
}
