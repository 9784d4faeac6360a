#include "output/info.h"

#include "base/system/wall_clock.h"
#include "base/text.h"
#include "layout/headline.h"
#include "query/events.h"
#include "query/evidence/module_list.h"
#include "query/summary.h"

/* Of the modules of one origin, so many are named. */
#define NAMED_MODULES 12U

static void add(struct info *info, const char *label, enum role role, const char *format, ...)
    PRINTF_LIKE(4, 5);

static void add(struct info *info, const char *label, enum role role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ARRAY_PUSH(info->rows,
               (struct info_row){label, arena_vprintf(&info->texts, format, arguments), role});
    va_end(arguments);
}

static void add_gap(struct info *info)
{
    ARRAY_PUSH(info->rows, (struct info_row){NULL, "", ROLE_PLAIN});
}

static void add_times(struct info *info, const struct input *input)
{
    static const char *const causes[TRIGGER_KINDS] = {
        [TRIGGER_END] = "the end of the recording",
        [TRIGGER_SIGNAL] = "SIGUSR2",
        [TRIGGER_WAIT] = "a wait that passed --on-wait",
    };
    struct trigger trigger = input->recording.trigger;
    int64_t start = input_start_time(input);
    int64_t triggered = input_wall_time(input, trigger.time);
    if (start != NO_TIME)
        add(info, "Started", ROLE_PLAIN, "%s", wall_clock_date(start).text);
    if (trigger.kind != TRIGGER_NONE && triggered != NO_TIME)
        add(info, "Snapshot", ROLE_PLAIN, "for %s at %s", causes[trigger.kind],
            wall_clock_time(triggered, 3).text);
}

static void add_inputs(struct info *info, const struct analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->profile->inputs.count; i++) {
        const struct input *input = &analysis->profile->inputs.items[i];
        bool before = selection_uses(&analysis->selection, i, SIDE_BASE);
        bool after = selection_uses(&analysis->selection, i, SIDE_MAIN);
        if (!before && !after)
            continue;
        const char *label = before ? "Before" : "After";
        add(info, analysis->comparison && before != after ? label : "Source", ROLE_PLAIN, "%s (%s)",
            input->name, input->format);
        add_times(info, input);
        if (input->recording.command)
            add(info, "Recorded by", ROLE_PLAIN, "%s", input->recording.command);
        if (input->recording.version)
            add(info, "Version", ROLE_PLAIN, "%s%s",
                recording_profiler(&input->recording)->version_prefix, input->recording.version);
        if (input->recording.filters)
            add(info, "Exported", ROLE_PLAIN, "with %s", input->recording.filters);
        if (input->recording.stacks.estimated)
            add(info, "Stacks", ROLE_WARNING,
                "estimates: the format holds only callers and callees. Self costs and their sum "
                "are "
                "exact.");
    }
}

static void add_events(struct info *info, const struct analysis *analysis)
{
    struct event_list events = events_list(analysis->profile, &analysis->query);
    for (size_t i = 0; i < events.count; i++) {
        const struct event *event = &events.items[i];
        const char *label = events.count > 1 ? "Events" : "Event";
        if (events.count == 1)
            add(info, label, ROLE_PLAIN, "%s", event->name);
        else
            add(info, i ? "" : label, ROLE_PLAIN, "%s: %s%s", event->name,
                summary_event_amount(analysis, event).text,
                events_include(analysis->selection.event, event->name) ? " (shown)" : "");
    }
    add(info, "Unit", ROLE_PLAIN, "%s",
        *analysis->selection.unit ? analysis->selection.unit : "not stated by the input");
    ARRAY_FREE(events);
}

static void add_totals(struct info *info, const struct analysis *analysis)
{
    struct costs total = analysis_total(analysis);
    struct buffer text = {0};
    if (headline_exists(analysis)) {
        headline_append(&text, analysis);
        add(info, "Result", ROLE_STRONG, "%s", buffer_string(&text));
        text.length = 0;
    }
    if (analysis->comparison) {
        summary_append_profile(&text, analysis);
        add(info, "Weight", ROLE_PLAIN, "%s", buffer_string(&text));
        text.length = 0;
        summary_append_verdict(&text, analysis, "; ");
        add(info, "Change", ROLE_PLAIN, "%s", buffer_string(&text));
    } else if (!analysis->scale.counted ||
               !span_is(span_of(analysis->selection.unit), UNIT_SAMPLES)) {
        add(info, "Weight", ROLE_PLAIN, "%s",
            summary_amount(analysis, analysis_size(analysis, total)).text);
    }
    if (!analysis->scale.counted)
        add(info, "Samples", ROLE_PLAIN, "not known%s",
            analysis->comparison ? ", so noise cannot be judged; see --weights" : "");
    else if (analysis->comparison)
        add(info, "Samples", ROLE_PLAIN, "%s before, %s after",
            format_count(total.side[SIDE_BASE].samples).text,
            format_count(total.side[SIDE_MAIN].samples).text);
    else
        add(info, "Samples", ROLE_PLAIN, "%s", format_count(total.side[SIDE_MAIN].samples).text);
    for (enum side side = SIDES; side-- > 0;) {
        const char *which = side == SIDE_BASE ? " before" : " after";
        if (analysis->selection.duration[side] > 0)
            add(info, "Duration", ROLE_PLAIN, "%s%s",
                format_amount((double)analysis->selection.duration[side], UNIT_NANOSECONDS).text,
                analysis->comparison ? which : "");
    }
    buffer_free(&text);
}

static void add_threads(struct info *info, const struct analysis *analysis)
{
    struct thread_counts counts = summary_thread_counts(analysis);
    const char *remedy = recording_profiler(&analysis->selection.recording)->with_processes;
    if (counts.threads && counts.processes)
        add(info, "Threads", ROLE_PLAIN, "%s in %s process%s", format_count(counts.threads).text,
            format_count(counts.processes).text, counts.processes == 1 ? "" : "es");
    else if (counts.threads)
        add(info, "Threads", ROLE_PLAIN, "%s%s%s", format_count(counts.threads).text,
            remedy ? "; " : "", remedy ? remedy : "");
}

static void add_filters(struct info *info, const struct analysis *analysis)
{
    struct filter filter;
    size_t count = 0;
    struct buffer text = {0};
    for (size_t next = 0; summary_next_filter(analysis, &next, &filter, &text); count++) {
        if (filter.drops)
            buffer_printf(
                &text, ": removed %s (%s)",
                format_share(summary_share(analysis, filter.removed)).text,
                format_amount(analysis_size(analysis, filter.removed), analysis->selection.unit)
                    .text);
        add(info, count ? "" : "Filters", ROLE_PLAIN, "%s", buffer_string(&text));
    }
    if (count)
        add(info, "", ROLE_PLAIN, "%s of the weight is kept",
            format_share(summary_share(analysis, analysis_total(analysis))).text);
    else
        add(info, "Filters", ROLE_PLAIN, "none");
    buffer_free(&text);
}

static void add_diagnostics(struct info *info, const struct evidence *evidence)
{
    if (evidence->diagnostics.count == 0) {
        add_gap(info);
        add(info, NULL, ROLE_GOOD, "No problems found.");
    }
    for (size_t i = 0; i < evidence->diagnostics.count; i++) {
        const struct diagnostic *diagnostic = &evidence->diagnostics.items[i];
        if (info->rows.count)
            add_gap(info);
        add(info, NULL, ROLE_WARNING, "! %s", diagnostic->finding);
        if (!diagnostic->cause)
            continue;
        add(info, "  Cause", ROLE_PLAIN, "%s", diagnostic->cause);
        add(info, "  Remedy", ROLE_STRONG, "%s", diagnostic->remedy);
    }
}

static void add_notes(struct info *info, const struct evidence *evidence)
{
    for (size_t i = 0; i < evidence->notes.count; i++) {
        add_gap(info);
        add(info, "Note", ROLE_PLAIN, "%s", evidence->notes.items[i]);
    }
}

static const char *owner_label(enum module_origin origin)
{
    if (origin == ORIGIN_JIT)
        return "By name";
    return origin_is_system(origin) ? "Not own" : "Own code";
}

/* Adds a row for the modules that have the origin of the first. Returns how many those are. */
static size_t add_origin(struct info *info, const char *label, const struct listed_module *modules,
                         size_t count)
{
    struct buffer names = {0};
    size_t taken = 0;
    for (; taken < count && modules[taken].origin == modules->origin; taken++) {
        if (taken >= NAMED_MODULES)
            continue;
        buffer_separate(&names, ", ");
        buffer_append(&names, modules[taken].name);
    }
    if (taken > NAMED_MODULES)
        buffer_printf(&names, " and %zu more, which info --json lists", taken - NAMED_MODULES);
    add(info, label, ROLE_PLAIN, "%s: %s", origin_name(modules->origin), buffer_string(&names));
    buffer_free(&names);
    return taken;
}

static void add_modules(struct info *info, struct module_list modules)
{
    const char *previous = "";
    if (modules.count)
        add_gap(info);
    for (size_t i = 0; i < modules.count;) {
        const char *label = owner_label(modules.items[i].origin);
        i += add_origin(info, strcmp(label, previous) != 0 ? label : "", &modules.items[i],
                        modules.count - i);
        previous = label;
    }
}

void info_build(struct info *info, const struct analysis *analysis, const struct evidence *evidence,
                bool problems_first)
{
    *info = (struct info){0};
    problems_first = problems_first && evidence->diagnostics.count;
    if (problems_first) {
        add_diagnostics(info, evidence);
        add_gap(info);
    }
    add_inputs(info, analysis);
    add_events(info, analysis);
    add_totals(info, analysis);
    add_threads(info, analysis);
    add_filters(info, analysis);
    if (!problems_first)
        add_diagnostics(info, evidence);
    add_notes(info, evidence);
    add_modules(info, evidence->modules);
}

void info_free(struct info *info)
{
    ARRAY_FREE(info->rows);
    arena_free(&info->texts);
}

void info_write_text(struct sink *sink, const struct analysis *analysis)
{
    struct info info;
    struct buffer line = {0};
    struct evidence evidence;
    evidence_build(&evidence, analysis);
    info_build(&info, analysis, &evidence, false);
    evidence_free(&evidence);
    for (size_t i = 0; i < info.rows.count; i++) {
        line.length = 0;
        if (info.rows.items[i].label)
            buffer_printf(&line, "%-*s", INFO_LABEL_WIDTH, info.rows.items[i].label);
        text_append_safe(&line, span_of(info.rows.items[i].text));
        sink_line(sink, buffer_span(&line));
    }
    buffer_free(&line);
    info_free(&info);
}
