#include "output/tables/bench.h"

#include <math.h>
#include <sys/ioctl.h>

#include "layout/estimate_words.h"
#include "layout/headline.h"
#include "layout/shorten.h"
#include "output/tables/markdown.h"
#include "query/compare/findings.h"
#include "query/compare/noise.h"
#include "query/compare/usage.h"
#include "query/lines/line_costs.h"
#include "query/summary.h"

enum {
    NAME_WIDTH = 44,
    LEAST_NAME_WIDTH = 16,
    FIGURES_WIDTH = 64, /* of a row without its name */
    LEAST_ROWS = 4,     /* of functions, for which unchanged ones make up */
};

static void add_cells(struct markdown_table *table, const char *const *texts)
{
    for (size_t i = 0; i < table->columns; i++)
        markdown_add_cell(table, span_of(texts[i]));
}

static int name_width(const struct sink *sink)
{
    struct winsize size = {0};
    if (!sink->terminal || ioctl(sink->fd, TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
        return NAME_WIDTH;
    return CLAMP(size.ws_col - FIGURES_WIDTH, LEAST_NAME_WIDTH, NAME_WIDTH);
}

static void append_place(struct buffer *out, const struct analysis *analysis,
                         struct source_line line)
{
    if (line.number)
        buffer_printf(out, "%.*s:%u",
                      SPAN_ARGS(span_basename(line_table_file(analysis->lines, line.file))),
                      line.number);
}

/* A comparison */

static void add_estimate(struct markdown_table *table, const char *name, struct estimate estimate,
                         const char *unit)
{
    add_cells(table,
              (const char *[]){name, format_bare_amount(estimate.before, unit).text,
                               format_bare_amount(estimate.after, unit).text,
                               estimate_change(estimate, false).text,
                               estimate_interval(estimate).text, verdict_name(estimate.verdict)});
}

static void add_finding(struct markdown_table *table, const struct analysis *analysis,
                        const struct finding *finding, int width)
{
    const struct function *function = finding->function;
    const char *mark =
        finding->measure == MEASURE_TOTAL &&
                analysis_size(analysis, function->self) < analysis_size(analysis, function->total)
            ? " (total)"
            : "";
    struct buffer name = {0};
    shorten(&name, frames_text(analysis_frames(analysis), function->name),
            width - (int)strlen(mark));
    buffer_add(&name, mark);
    add_estimate(table, buffer_string(&name), finding->estimate, analysis->selection.unit);
    for (size_t i = 0; i < finding->line_count; i++) {
        buffer_set(&name, SPAN("  at "));
        append_place(&name, analysis, finding->lines[i].line);
        add_estimate(table, buffer_string(&name), finding->lines[i].estimate,
                     analysis->selection.unit);
    }
    buffer_free(&name);
}

static void write_comparison(struct sink *sink, const struct bench_result *result)
{
    const struct analysis *analysis = result->analysis;
    static const char *const headings[] = {"", "before", "after", "change", "interval", "verdict"};
    struct markdown_table table = {.columns = COUNT_OF(headings)};
    add_cells(&table, headings);
    for (enum usage usage = 0; usage < USAGES; usage++)
        add_estimate(&table, usage_name(usage), analysis->comparison->noise.usage[usage],
                     usage_unit(usage));

    struct findings findings = findings_of(analysis, result->ranking);
    size_t rows = 0;
    size_t unlisted = 0;
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *finding = &findings.items[i];
        bool has_moved = estimate_has_moved(finding->estimate);
        if (finding->follows || rows >= MIN(has_moved ? SIZE_MAX : LEAST_ROWS, result->limit) ||
            finding->estimate.before + finding->estimate.after == 0) {
            unlisted += has_moved;
            continue;
        }
        add_finding(&table, analysis, finding, name_width(sink));
        rows++;
    }
    markdown_write_table(sink, &table);
    if (unlisted)
        sink_printf(sink, "\n%s changed too; --json has all.\n",
                    format_counted(unlisted, "more function").text);
    ARRAY_FREE(findings);
}

/* One command */

static void write_usage_alone(struct sink *sink, const struct selection *selection)
{
    static const char *const headings[] = {"", "mean", "deviation", "least", "most"};
    struct markdown_table table = {.columns = COUNT_OF(headings)};
    add_cells(&table, headings);
    for (enum usage usage = 0; usage < USAGES; usage++) {
        struct run_summary runs = usage_summary(selection, usage, SIDE_MAIN);
        const char *unit = usage_unit(usage);
        add_cells(&table,
                  (const char *[]){
                      usage_name(usage), format_amount(runs.mean, unit).text,
                      isnan(runs.deviation) ? "" : format_amount(runs.deviation, unit).text,
                      format_amount(runs.least, unit).text, format_amount(runs.most, unit).text});
    }
    markdown_write_table(sink, &table);
}

static void write_functions_alone(struct sink *sink, const struct bench_result *result)
{
    const struct analysis *analysis = result->analysis;
    static const char *const headings[] = {"function", "a run", "self", "total", "hottest line"};
    struct markdown_table table = {.columns = COUNT_OF(headings)};
    add_cells(&table, headings);
    for (size_t i = 0; i < MIN(result->ranking->count, result->limit); i++) {
        const struct function *function = result->ranking->items[i].function;
        double self = analysis_size(analysis, function->self) / analysis->selection.runs[SIDE_MAIN];
        if (self == 0)
            break;
        struct buffer name = {0};
        struct buffer place = {0};
        shorten(&name, frames_text(analysis_frames(analysis), function->name), name_width(sink));
        append_place(&place, analysis, line_of_function(analysis, function->name));
        add_cells(&table,
                  (const char *[]){buffer_string(&name),
                                   format_bare_amount(self, analysis->selection.unit).text,
                                   format_share(analysis_share(analysis, function->self)).text,
                                   format_share(analysis_share(analysis, function->total)).text,
                                   buffer_string(&place)});
        buffer_free(&name);
        buffer_free(&place);
    }
    markdown_write_table(sink, &table);
}

/* Both */

void bench_append_headline(struct buffer *out, const struct analysis *analysis)
{
    if (headline_exists(analysis)) {
        headline_append(out, analysis);
        return;
    }
    for (enum usage usage = USAGE_WALL; usage <= USAGE_CPU; usage++) {
        struct run_summary runs = usage_summary(&analysis->selection, usage, SIDE_MAIN);
        buffer_printf(out, "%s%s", usage == USAGE_WALL ? "" : ", and ",
                      format_amount(runs.mean, UNIT_NANOSECONDS).text);
        if (!isnan(runs.deviation))
            buffer_printf(out, " ± %s", format_amount(runs.deviation, UNIT_NANOSECONDS).text);
        buffer_printf(out, " of %s", usage_name(usage));
    }
}

static const char *command_on(const struct selection *selection, enum side side)
{
    for (size_t i = 0; i < selection->inputs.count; i++) {
        if (selection_uses(selection, selection->inputs.items[i], side))
            return selection_input(selection, i)->recording.program;
    }
    return "";
}

static void append_method(struct buffer *out, const struct analysis *analysis)
{
    const struct selection *selection = &analysis->selection;
    uint32_t runs = selection->runs[SIDE_MAIN];
    if (!analysis->comparison) {
        buffer_printf(out, "%s of %s", format_counted(runs, "run").text,
                      command_on(selection, SIDE_MAIN));
        return;
    }
    buffer_printf(out, "%s of %s (before) and %s (after).", format_counted(runs, "pair").text,
                  command_on(selection, SIDE_BASE), command_on(selection, SIDE_MAIN));
}

static void append_cost(struct buffer *out, struct estimate cost, enum usage usage)
{
    buffer_printf(out, "%s %s", usage_name(usage), estimate_change(cost, true).text);
    buffer_printf(out, " (%s)", isfinite(cost.high) ? estimate_interval(cost).text : "uncertain");
}

static void write_notes(struct sink *sink, const struct bench_result *result)
{
    const struct analysis *analysis = result->analysis;
    struct buffer line = {0};
    append_method(&line, analysis);
    sink_write(sink, SPAN("\n"));
    markdown_line(sink, buffer_span(&line));
    if (analysis->comparison && analysis->comparison->noise.spread.freedom)
        sink_printf(sink, "Intervals are %g%% sure; those of the %s all at once.\n",
                    (1 - FALSE_ALARM) * 100,
                    format_counted(analysis->functions.list.count, "function").text);
    buffer_set(&line, SPAN(""));
    summary_append_filters(&line, analysis);
    if (line.length) {
        sink_write(sink, SPAN("The functions are those of: "));
        markdown_line(sink, buffer_span(&line));
    }
    if (analysis->selection.intervals)
        sink_printf(sink, "The functions' times include waits, and add up over threads.\n");
    if (result->sampling.runs) {
        line.length = 0;
        append_cost(&line, result->sampling.wall, USAGE_WALL);
        buffer_add(&line, ", ");
        append_cost(&line, result->sampling.cpu, USAGE_CPU);
        if (result->sampling.rate)
            sink_printf(sink, "Sampling at %s Hz", format_count(result->sampling.rate).text);
        sink_printf(sink, "%s, against %s without it: %s.\n",
                    result->sampling.rate ? "" : "Recording",
                    format_counted(result->sampling.runs, "run").text, buffer_string(&line));
    }
    buffer_free(&line);
}

void bench_write_text(struct sink *sink, const struct bench_result *result)
{
    struct buffer line = {0};
    bench_append_headline(&line, result->analysis);
    markdown_line(sink, buffer_span(&line));
    buffer_free(&line);
    if (result->analysis->comparison) {
        write_comparison(sink, result);
    } else {
        write_usage_alone(sink, &result->analysis->selection);
        write_functions_alone(sink, result);
    }
    write_notes(sink, result);
}
