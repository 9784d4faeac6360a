#include <inttypes.h>
#include <math.h>

#include "base/system/wall_clock.h"
#include "output/info.h"
#include "output/json.h"
#include "query/events.h"
#include "query/evidence/module_list.h"
#include "query/summary.h"

static void append_known(struct buffer *out, const char *key, double value, bool known)
{
    json_key(out, key);
    json_number(out, known ? value : NAN);
}

static void append_inputs(struct buffer *out, const struct selection *selection)
{
    const struct input *first = selection_input(selection, 0);
    bool mixed = false;
    buffer_add(out, "{\"inputs\": [");
    for (size_t i = 0; i < selection->inputs.count; i++) {
        const struct input *input = selection_input(selection, i);
        mixed = mixed || strcmp(input->format, first->format) != 0;
        json_next(out);
        buffer_add(out, "{\"name\": ");
        json_optional(out, input->name);
        json_key(out, "format");
        json_optional(out, input->format);
        json_key(out, "command");
        json_optional(out, input->recording.command);
        json_key(out, "version");
        json_optional(out, input->recording.version);
        json_key(out, "scope");
        json_optional(out, scope_name(input->recording.scope));
        buffer_printf(out, ", \"base\": %s}", input->side == SIDE_BASE ? "true" : "false");
    }
    buffer_add(out, "],\n \"format\": ");
    json_optional(out, mixed ? "mixed" : first->format);
}

static void append_side(struct buffer *out, const struct analysis *analysis, enum side side)
{
    struct costs total = analysis_total(analysis);
    int64_t duration = analysis->selection.duration[side];
    bool stamped = selection_input(&analysis->selection, 0)->first_time != NO_TIME;
    append_known(out, "samples", (double)total.side[side].samples, analysis->scale.counted);
    json_key(out, "weight");
    json_amount(out, analysis, total, side);
    append_known(out, "duration_s", (double)duration / 1e9,
                 duration > 0 || (stamped && analysis->selection.inputs.count == 1));
}

static void append_heap(struct buffer *out, const struct analysis *analysis)
{
    const struct recording *recording = &analysis->selection.recording;
    buffer_printf(out, ", \"heap\": {\"period\": %" PRIu64 ", \"resident\": %" PRIu64,
                  recording->heap.period, recording->heap.resident);
    for (enum block_event event = BLOCKS_AT_PEAK; event < BLOCK_EVENTS; event++)
        buffer_printf(out, ", \"%.*s\": %.0f", SPAN_ARGS(block_event_type(event).name),
                      analysis->heap.of[event].amount);
    buffer_add(out, "}");
}

static void append_measures(struct buffer *out, const struct analysis *analysis)
{
    struct event_list events = events_list(analysis->profile, &analysis->query);
    json_key(out, "event");
    json_optional(out, analysis->selection.event);
    buffer_add(out, ", \"events\": [");
    for (size_t i = 0; i < events.count; i++) {
        json_next(out);
        json_optional(out, events.items[i].name);
    }
    ARRAY_FREE(events);
    buffer_add(out, "], \"unit\": ");
    json_optional(out, analysis->selection.unit);
    append_side(out, analysis, SIDE_MAIN);
    if (analysis->comparison) {
        buffer_add(out, ", \"base\": {");
        append_side(out, analysis, SIDE_BASE);
        buffer_add(out, "}");
    }
    if (analysis->selection.block_event)
        append_heap(out, analysis);
    struct thread_counts counts = summary_thread_counts(analysis);
    append_known(out, "processes", (double)counts.processes, counts.processes > 0);
    append_known(out, "threads", (double)counts.threads, counts.threads > 0);
    buffer_printf(out, ", \"estimated\": %s",
                  analysis->selection.recording.stacks.estimated ? "true" : "false");
}

/* That of the earliest input, other than those that are compared with. */
static void append_start(struct buffer *out, const struct selection *selection)
{
    int64_t start = INT64_MAX;
    for (size_t i = 0; i < selection->inputs.count; i++) {
        if (selection_uses(selection, selection->inputs.items[i], SIDE_MAIN))
            start = MIN(start, input_start_time(selection_input(selection, i)));
    }
    json_key(out, "start_time");
    json_optional(out, start == NO_TIME || start == INT64_MAX ? NULL : wall_clock_iso(start).text);
}

static void append_filters(struct buffer *out, const struct analysis *analysis)
{
    struct filter filter;
    struct buffer text = {0};
    buffer_add(out, ",\n \"filters\": [");
    for (size_t next = 0; summary_next_filter(analysis, &next, &filter, &text);) {
        json_next(out);
        buffer_add(out, "{\"filter\": ");
        json_string(out, buffer_span(&text));
        append_known(out, "removed_share", summary_share(analysis, filter.removed), true);
        buffer_add(out, "}");
    }
    buffer_add(out, "]");
    append_known(out, "kept_share", summary_share(analysis, analysis_total(analysis)), true);
    buffer_free(&text);
}

static void append_diagnostics(struct buffer *out, const struct evidence *evidence)
{
    struct buffer text = {0};
    buffer_add(out, ",\n \"warnings\": [");
    for (size_t i = 0; i < evidence->diagnostics.count; i++) {
        const struct diagnostic *diagnostic = &evidence->diagnostics.items[i];
        buffer_set(&text, span_of(diagnostic->finding));
        if (diagnostic->cause)
            buffer_printf(&text, ". %s Remedy: %s", diagnostic->cause, diagnostic->remedy);
        buffer_add(out, i ? ",\n  " : "\n  ");
        json_string(out, buffer_span(&text));
    }
    buffer_add(out, "],\n \"diagnostics\": [");
    for (size_t i = 0; i < evidence->diagnostics.count; i++) {
        const struct diagnostic *diagnostic = &evidence->diagnostics.items[i];
        buffer_printf(out, "%s\n  {\"kind\": \"%s\"", i ? "," : "", diagnostic->kind);
        append_known(out, "share", diagnostic->share, diagnostic->share >= 0);
        json_key(out, "finding");
        json_optional(out, diagnostic->finding);
        json_key(out, "cause");
        json_optional(out, diagnostic->cause);
        json_key(out, "remedy");
        json_optional(out, diagnostic->remedy);
        buffer_add(out, "}");
    }
    buffer_add(out, "],\n \"notes\": [");
    for (size_t i = 0; i < evidence->notes.count; i++) {
        json_next(out);
        json_optional(out, evidence->notes.items[i]);
    }
    buffer_add(out, "]");
    buffer_free(&text);
}

static void append_modules(struct buffer *out, struct module_list modules)
{
    buffer_add(out, ",\n \"modules\": [");
    for (size_t i = 0; i < modules.count; i++) {
        enum module_origin origin = modules.items[i].origin;
        const char *own = origin_is_system(origin) ? "false" : "true";
        buffer_printf(out, "%s\n  {\"name\": ", i ? "," : "");
        json_string(out, modules.items[i].name);
        buffer_printf(out, ", \"own\": %s, \"reason\": \"%s\"}",
                      origin == ORIGIN_JIT ? "null" : own, origin_name(origin));
    }
    buffer_add(out, "]");
}

void info_write_json(struct sink *sink, const struct analysis *analysis)
{
    struct evidence evidence;
    evidence_build(&evidence, analysis);
    struct buffer out = {0};
    append_inputs(&out, &analysis->selection);
    append_measures(&out, analysis);
    const struct recording *recording = &analysis->selection.recording;
    append_known(&out, "cpu_ns", (double)recording->cpu_ns, recording->cpu_ns > 0);
    append_known(&out, "exit_status", (double)recording->ending.status, recording->ending.is_known);
    append_start(&out, &analysis->selection);
    json_key(&out, "trigger");
    json_optional(&out, trigger_name(recording->trigger.kind));
    append_filters(&out, analysis);
    append_known(&out, "skipped_lines", (double)evidence.skipped_lines, true);
    append_known(&out, "unknown_share", evidence.unknown_share, true);
    append_known(&out, "truncated_share", evidence.truncated_share, evidence.truncated_share >= 0);
    append_diagnostics(&out, &evidence);
    append_modules(&out, evidence.modules);
    buffer_add(&out, "}\n");
    sink_write(sink, buffer_span(&out));
    buffer_free(&out);
    evidence_free(&evidence);
}
