#include "output/tables/top.h"

#include <inttypes.h>
#include <math.h>
#include <sys/ioctl.h>

#include "base/text.h"
#include "layout/headline.h"
#include "layout/shorten.h"
#include "output/json.h"
#include "query/compare/noise.h"
#include "query/evidence/evidence.h"
#include "query/summary.h"

enum {
    AMOUNT_WIDTH = 10,
    SHARE_WIDTH = 8,
    LEAST_NAME = 12,
    WIDE_TABLE = 72,
    WIDE_COMPARISON = 96,
};

/* Text */

/* 0 unless it is a terminal. */
static int columns_of(const struct sink *sink)
{
    struct winsize size = {0};
    return sink->terminal && ioctl(sink->fd, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

/* Whether the figures that others imply must make room for the names. */
static bool is_narrow(const struct sink *sink, const struct analysis *analysis)
{
    return columns_of(sink) &&
           columns_of(sink) < (analysis->comparison ? WIDE_COMPARISON : WIDE_TABLE);
}

static void append_cell(struct buffer *out, int width, const char *text)
{
    buffer_printf(out, "%*s%s", MAX(width - text_width(span_of(text)), 1), "", text);
}

static void append_amount(struct buffer *out, const struct analysis *analysis, struct costs costs,
                          enum side side)
{
    append_cell(
        out, AMOUNT_WIDTH,
        format_bare_amount(analysis_amount(analysis, costs, side), analysis->selection.unit).text);
}

void top_append_costs(struct buffer *out, const struct sink *sink, const struct analysis *analysis,
                      struct costs self, struct costs total, enum measure measure)
{
    bool is_wide = !is_narrow(sink, analysis);
    if (is_wide)
        append_amount(out, analysis, self, SIDE_MAIN);
    append_cell(out, SHARE_WIDTH, format_share(analysis_share(analysis, self)).text);
    if (is_wide)
        append_amount(out, analysis, total, SIDE_MAIN);
    append_cell(out, SHARE_WIDTH, format_share(analysis_share(analysis, total)).text);
    if (analysis->scale.counted && is_wide)
        append_cell(
            out, AMOUNT_WIDTH,
            format_count((measure == MEASURE_SELF ? self : total).side[SIDE_MAIN].samples).text);
}

void top_write_row(struct sink *sink, struct span row)
{
    struct buffer cut = {0};
    text_append_cut(&cut, row, columns_of(sink));
    sink_line(sink, columns_of(sink) ? buffer_span(&cut) : row);
    buffer_free(&cut);
}

void top_write_words(struct sink *sink, struct span text)
{
    while (columns_of(sink) && text_width(text) > columns_of(sink))
        sink_line(sink, text_wrap(&text, columns_of(sink)));
    sink_line(sink, text);
}

void top_append_name(struct buffer *out, const struct sink *sink, struct span name, int spared)
{
    struct buffer fitted = {0};
    if (columns_of(sink))
        shorten(&fitted, name,
                MAX(columns_of(sink) - text_width(buffer_span(out)) - spared, LEAST_NAME));
    text_append_safe(out, fitted.length ? buffer_span(&fitted) : name);
    buffer_free(&fitted);
}

void top_append_change(struct buffer *out, const struct sink *sink, const struct analysis *analysis,
                       struct costs costs, enum verdict verdict)
{
    append_amount(out, analysis, costs, SIDE_BASE);
    append_amount(out, analysis, costs, SIDE_MAIN);
    if (!is_narrow(sink, analysis))
        append_cell(out, AMOUNT_WIDTH, summary_difference(analysis, costs).text);
    append_cell(out, SHARE_WIDTH + 1, format_change(analysis_change(analysis, costs), false).text);
    if (!is_narrow(sink, analysis))
        append_cell(out, SHARE_WIDTH, summary_ratio(analysis, costs).text);
    buffer_printf(out, "  %-7s", verdict_name(verdict));
}

static void write_advice(struct sink *sink, const struct analysis *analysis)
{
    if (summary_is_uneven(analysis))
        top_write_words(sink,
                        SPAN("The totals differ much; if the work did too, see --normalize."));
    if (!analysis->scale.counted && *analysis->selection.unit)
        top_write_words(sink, SPAN("Noise is unknown; the input has no sample counts."));
    else if (!analysis->scale.counted)
        top_write_words(
            sink, SPAN("Noise is unknown; if the weights count samples, say --weights samples."));
}

static void write_titles(struct sink *sink, const struct analysis *analysis, const char *last)
{
    struct buffer line = {0};
    bool is_wide = !is_narrow(sink, analysis);
    if (analysis->comparison)
        buffer_printf(&line, "    before     after%s  of base%s  verdict",
                      is_wide ? "    change" : "", is_wide ? "   ratio" : "");
    else if (is_wide)
        buffer_printf(&line, "%10s%18s%8s%s", "self", "total", "",
                      analysis->scale.counted ? "   samples" : "");
    else
        buffer_add(&line, "    self   total");
    buffer_printf(&line, "  %s", last);
    sink_line(sink, SPAN(""));
    top_write_row(sink, buffer_span(&line));
    buffer_free(&line);
}

void top_write_heading(struct sink *sink, const struct analysis *analysis, enum measure measure,
                       bool has_totals, const char *last)
{
    struct buffer line = {0};
    if (headline_exists(analysis)) {
        headline_append(&line, analysis);
        top_write_words(sink, buffer_span(&line));
        line.length = 0;
    }
    summary_append_profile(&line, analysis);
    evidence_append_worst(&line, analysis, "; warning: ");
    top_write_words(sink, buffer_span(&line));
    if (analysis->comparison) {
        line.length = 0;
        summary_append_verdict(&line, analysis, "; ");
        buffer_printf(&line, "; changes in %s weight follow",
                      measure == MEASURE_SELF ? "self" : "total");
        buffer_add(&line, has_totals ? ", or in total where marked" : "");
        top_write_words(sink, buffer_span(&line));
        write_advice(sink, analysis);
    }
    write_titles(sink, analysis, last);
    buffer_free(&line);
}

static void append_module(struct buffer *out, const struct analysis *analysis,
                          const struct function *function)
{
    struct span module = frames_module(analysis_frames(analysis), function->frame);
    size_t others = homonyms_others(&analysis->homonyms, function->name).count;
    /* A script's function has its file in its name. */
    struct span name = frames_text(analysis_frames(analysis), function->name);
    struct span file = span_from(name, span_find(name, " ("));
    if (module.length == 0 || (!others && span_ends(file, ")") && span_contains(file, module.data)))
        return;
    buffer_add(out, "  (");
    text_append_safe(out, module);
    if (others)
        buffer_printf(out, " +%zu", others);
    buffer_add(out, ")");
}

/* Whether a row among those of self weights needs the mark that it shows another figure. */
static bool shows_total(const struct analysis *analysis, const struct function *function,
                        enum measure measure)
{
    if (!analysis->comparison || measure == MEASURE_TOTAL ||
        analysis_size(analysis, function->self) == analysis_size(analysis, function->total))
        return false;
    return ranking_measure(analysis, function, measure,
                           noise_judge_function(analysis, function, measure)) == MEASURE_TOTAL;
}

static void write_row(struct sink *sink, const struct analysis *analysis,
                      const struct function *function, enum measure measure)
{
    struct buffer line = {0};
    struct buffer tail = {0};
    bool is_total = shows_total(analysis, function, measure);
    if (analysis->comparison)
        top_append_change(&line, sink, analysis,
                          function_costs(function, is_total ? MEASURE_TOTAL : measure),
                          noise_judge_function(analysis, function, measure));
    else
        top_append_costs(&line, sink, analysis, function->self, function->total, measure);
    buffer_add(&line, "  ");
    append_module(&tail, analysis, function);
    if (columns_of(sink) && (int)(line.length + tail.length) + 2 * LEAST_NAME > columns_of(sink))
        tail.length = 0;
    buffer_add(&tail, is_total ? "  [total]" : "");
    top_append_name(&line, sink, frames_text(analysis_frames(analysis), function->name),
                    text_width(buffer_span(&tail)));
    buffer_append(&line, buffer_span(&tail));
    top_write_row(sink, buffer_span(&line));
    buffer_free(&line);
    buffer_free(&tail);
}

static void write_followers(struct sink *sink, size_t count)
{
    struct buffer text = {0};
    buffer_printf(&text, "Not listed: %s that changed only with a caller; --json has all.",
                  format_counted(count, "library function").text);
    sink_line(sink, SPAN(""));
    top_write_words(sink, buffer_span(&text));
    buffer_free(&text);
}

void top_write_text(struct sink *sink, const struct analysis *analysis,
                    const struct ranking *ranking, enum measure measure, size_t limit)
{
    ARRAY(const struct function *) rows = {0};
    size_t followers = 0;
    bool has_totals = false;
    for (size_t i = 0; i < ranking->count && rows.count < limit; i++) {
        followers += ranking->items[i].follows;
        if (ranking->items[i].follows)
            continue;
        ARRAY_PUSH(rows, ranking->items[i].function);
        has_totals = has_totals || shows_total(analysis, ARRAY_LAST(rows), measure);
    }
    top_write_heading(sink, analysis, measure, has_totals, "function");
    for (size_t i = 0; i < rows.count && sink_ok(sink); i++)
        write_row(sink, analysis, rows.items[i], measure);
    if (followers)
        write_followers(sink, followers);
    ARRAY_FREE(rows);
}

/* JSON */

static void append_side(struct buffer *out, const struct analysis *analysis,
                        const struct function *function, enum side side)
{
    json_key(out, "self");
    json_amount(out, analysis, function->self, side);
    json_key(out, "total");
    json_amount(out, analysis, function->total, side);
    if (analysis->scale.counted)
        buffer_printf(out, ", \"self_samples\": %" PRIu64 ", \"total_samples\": %" PRIu64,
                      function->self.side[side].samples, function->total.side[side].samples);
    else
        buffer_add(out, ", \"self_samples\": null, \"total_samples\": null");
}

static void append_other_modules(struct buffer *out, const struct analysis *analysis, uint32_t name)
{
    struct homonyms others = homonyms_others(&analysis->homonyms, name);
    buffer_add(out, ", \"other_modules\": [");
    for (size_t i = 0; i < others.count; i++) {
        json_next(out);
        json_string(out, frames_text(analysis_frames(analysis), others.items[i].module));
    }
    buffer_add(out, "]");
}

static void append_interval(struct buffer *out, const struct analysis *analysis,
                            struct estimate estimate)
{
    if (analysis->comparison->noise.spread.freedom == 0)
        return;
    json_key(out, "low");
    json_number(out, estimate.before > 0 ? estimate.low : NAN);
    json_key(out, "high");
    json_number(out, estimate.high);
}

static void append_function(struct buffer *out, const struct analysis *analysis,
                            const struct function *function, enum measure measure)
{
    struct span module = frames_module(analysis_frames(analysis), function->frame);
    buffer_add(out, "{\"name\": ");
    json_string(out, frames_text(analysis_frames(analysis), function->name));
    json_key(out, "module");
    json_optional(out, module.data);
    append_other_modules(out, analysis, function->name);
    if (analysis->comparison) {
        buffer_add(out, ", \"before\": {");
        append_side(out, analysis, function, SIDE_BASE);
        buffer_add(out, "}, \"after\": {");
        append_side(out, analysis, function, SIDE_MAIN);
        buffer_printf(out,
                      "}, \"verdict\": \"%s\", \"self_verdict\": \"%s\", \"total_verdict\": \"%s\"",
                      verdict_name(noise_judge_function(analysis, function, measure)),
                      verdict_name(noise_judge_function(analysis, function, MEASURE_SELF)),
                      verdict_name(noise_judge_function(analysis, function, MEASURE_TOTAL)));
        append_interval(out, analysis, noise_estimate_function(analysis, function, measure));
    } else {
        append_side(out, analysis, function, SIDE_MAIN);
    }
    buffer_add(out, "}");
}

void top_append_json_totals(struct buffer *out, const struct analysis *analysis)
{
    struct costs total = analysis_total(analysis);
    buffer_add(out, "{\"unit\": ");
    json_optional(out, analysis->selection.unit);
    json_key(out, "event");
    json_optional(out, analysis->selection.event);
    json_key(out, "total");
    json_amount(out, analysis, total, SIDE_MAIN);
    if (!analysis->comparison)
        return;
    json_key(out, "base_total");
    json_amount(out, analysis, total, SIDE_BASE);
    json_key(out, "total_verdict");
    json_optional(out, verdict_name(analysis->comparison->noise.total));
    append_interval(out, analysis, noise_estimate_total(analysis));
    json_key(out, "detectable");
    json_number(out, analysis->comparison->noise.detectable);
    json_key(out, "common_shift");
    json_number(out, analysis->scale.counted ? analysis->comparison->noise.shift : NAN);
    buffer_add(out, ", \"normalize\": \"");
    normalization_append(out, analysis->scale.normalization, &analysis->query);
    buffer_add(out, "\"");
}

void top_write_json(struct sink *sink, const struct analysis *analysis,
                    const struct ranking *ranking, enum measure measure, size_t limit)
{
    struct buffer out = {0};
    top_append_json_totals(&out, analysis);
    buffer_add(&out, ", \"functions\": [");
    for (size_t i = 0; i < MIN(limit, ranking->count) && sink_ok(sink); i++) {
        buffer_add(&out, i ? ",\n  " : "\n  ");
        append_function(&out, analysis, ranking->items[i].function, measure);
        sink_write(sink, buffer_span(&out));
        out.length = 0;
    }
    buffer_add(&out, "\n]}\n");
    sink_write(sink, buffer_span(&out));
    buffer_free(&out);
}
