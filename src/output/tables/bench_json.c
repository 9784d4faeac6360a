#include <math.h>

#include "output/json.h"
#include "output/tables/bench.h"
#include "query/compare/findings.h"
#include "query/compare/noise.h"
#include "query/compare/usage.h"

#define SECONDS_IN_A_NANOSECOND 1e-9

static const char *const usage_keys[USAGES] = {"wall_s", "cpu_s", "peak_rss_bytes"};

static void append_number(struct buffer *out, const char *key, double value)
{
    json_key(out, key);
    json_number(out, value);
}

static void append_estimate(struct buffer *out, struct estimate estimate, double scale)
{
    append_number(out, "before", estimate.before * scale);
    append_number(out, "after", estimate.after * scale);
    append_number(out, "ratio", estimate.before > 0 ? estimate.after / estimate.before : NAN);
    append_number(out, "low", estimate.before > 0 ? estimate.low : NAN);
    append_number(out, "high", estimate.high);
    json_key(out, "verdict");
    json_optional(out, verdict_name(estimate.verdict));
}

static void append_runs(struct buffer *out, const char *key, struct run_values values, double scale)
{
    json_key(out, key);
    buffer_add(out, "[");
    for (size_t i = 0; i < values.count; i++) {
        json_next(out);
        json_number(out, values.items[i] * scale);
    }
    buffer_add(out, "]");
    ARRAY_FREE(values);
}

static void append_usage(struct buffer *out, const struct analysis *analysis, enum usage usage)
{
    const struct selection *selection = &analysis->selection;
    double scale = usage == USAGE_MEMORY ? 1 : SECONDS_IN_A_NANOSECOND;
    buffer_printf(out, ",\n \"%s\": {", usage_keys[usage]);
    if (analysis->comparison) {
        append_estimate(out, analysis->comparison->noise.usage[usage], scale);
        append_runs(out, "before_runs", usage_list(selection, usage, SIDE_BASE), scale);
        append_runs(out, "after_runs", usage_list(selection, usage, SIDE_MAIN), scale);
    } else {
        struct run_summary runs = usage_summary(selection, usage, SIDE_MAIN);
        append_number(out, "mean", runs.mean * scale);
        append_number(out, "stddev", runs.deviation * scale);
        append_number(out, "min", runs.least * scale);
        append_number(out, "max", runs.most * scale);
        append_runs(out, "runs", usage_list(selection, usage, SIDE_MAIN), scale);
    }
    buffer_add(out, "}");
}

static void append_sampling(struct buffer *out, const struct sampling_cost *cost)
{
    buffer_add(out, ",\n \"sampling\": {");
    append_number(out, "hz", (double)cost->rate);
    append_number(out, "runs", (double)cost->runs);
    buffer_add(out, ", \"wall_s\": {");
    append_estimate(out, cost->wall, SECONDS_IN_A_NANOSECOND);
    buffer_add(out, "}, \"cpu_s\": {");
    append_estimate(out, cost->cpu, SECONDS_IN_A_NANOSECOND);
    buffer_add(out, "}}");
}

static void begin_function(struct buffer *out, const struct analysis *analysis,
                           const struct function *function, bool is_first)
{
    buffer_add(out, is_first ? "\n  {\"name\": " : ",\n  {\"name\": ");
    json_string(out, frames_text(analysis_frames(analysis), function->name));
    json_key(out, "module");
    json_optional(out, frames_module(analysis_frames(analysis), function->frame).data);
}

static void append_findings(struct buffer *out, const struct bench_result *result)
{
    const struct analysis *analysis = result->analysis;
    struct findings findings = findings_of(analysis, result->ranking);
    for (size_t i = 0; i < MIN(findings.count, result->limit); i++) {
        const struct finding *finding = &findings.items[i];
        begin_function(out, analysis, finding->function, i == 0);
        json_key(out, "measure");
        json_optional(out, finding->measure == MEASURE_SELF ? "self" : "total");
        append_estimate(out, finding->estimate, SECONDS_IN_A_NANOSECOND);
        buffer_add(out, ", \"lines\": [");
        for (size_t k = 0; k < finding->line_count; k++) {
            json_next(out);
            buffer_add(out, "{\"file\": ");
            json_string(out, line_table_file(analysis->lines, finding->lines[k].line.file));
            append_number(out, "line", finding->lines[k].line.number);
            append_estimate(out, finding->lines[k].estimate, SECONDS_IN_A_NANOSECOND);
            buffer_add(out, "}");
        }
        buffer_add(out, "]}");
    }
    ARRAY_FREE(findings);
}

static void append_functions_alone(struct buffer *out, const struct bench_result *result)
{
    const struct analysis *analysis = result->analysis;
    double scale = SECONDS_IN_A_NANOSECOND / analysis->selection.runs[SIDE_MAIN];
    for (size_t i = 0; i < MIN(result->ranking->count, result->limit); i++) {
        const struct function *function = result->ranking->items[i].function;
        begin_function(out, analysis, function, i == 0);
        append_number(out, "self", analysis_size(analysis, function->self) * scale);
        append_number(out, "total", analysis_size(analysis, function->total) * scale);
        buffer_add(out, "}");
    }
}

void bench_write_json(struct sink *sink, const struct bench_result *result)
{
    const struct analysis *analysis = result->analysis;
    struct buffer out = {0};
    struct buffer headline = {0};
    bench_append_headline(&headline, analysis);
    buffer_add(&out, "{\"summary\": ");
    json_string(&out, buffer_span(&headline));
    append_number(&out, "runs", analysis->selection.runs[SIDE_MAIN]);
    append_number(&out, "detectable",
                  analysis->comparison ? analysis->comparison->noise.detectable : NAN);
    for (enum usage usage = 0; usage < USAGES; usage++)
        append_usage(&out, analysis, usage);
    append_sampling(&out, &result->sampling);
    buffer_add(&out, ",\n \"functions\": [");
    if (analysis->comparison)
        append_findings(&out, result);
    else
        append_functions_alone(&out, result);
    buffer_add(&out, "\n]}\n");
    sink_write(sink, buffer_span(&out));
    buffer_free(&headline);
    buffer_free(&out);
}
