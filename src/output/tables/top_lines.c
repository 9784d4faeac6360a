#include "output/tables/top_lines.h"

#include <math.h>

#include "base/text.h"
#include "output/json.h"
#include "output/tables/top.h"
#include "query/compare/noise.h"

enum {
    LOCATION_WIDTH = 28
};

static void append_location(struct buffer *out, const struct analysis *analysis,
                            struct source_line line)
{
    struct buffer location = {0};
    text_append_safe(&location, line.file == NO_ID
                                    ? SPAN("?")
                                    : span_basename(line_table_file(analysis->lines, line.file)));
    if (line.number)
        buffer_printf(&location, ":%u", line.number);
    buffer_printf(out, "  %s%*s  ", buffer_string(&location),
                  MAX(LOCATION_WIDTH - text_width(buffer_span(&location)), 0), "");
    buffer_free(&location);
}

void top_lines_write_text(struct sink *sink, const struct analysis *analysis,
                          const struct line_costs *lines, enum measure measure, size_t limit)
{
    struct buffer text = {0};
    buffer_printf(&text, "%-*s  function", LOCATION_WIDTH, "line");
    top_write_heading(sink, analysis, measure, false, buffer_string(&text));
    for (size_t i = 0; i < MIN(limit, lines->count) && sink_ok(sink); i++) {
        const struct line_cost *line = &lines->items[i];
        struct costs costs = line_cost_of(line, measure);
        text.length = 0;
        if (analysis->comparison)
            top_append_change(
                &text, sink, analysis, costs,
                noise_estimate_line(analysis, costs, &line->variation[measure]).verdict);
        else
            top_append_costs(&text, sink, analysis, line->self, line->total, measure);
        append_location(&text, analysis, line->line);
        top_append_name(&text, sink, frames_text(analysis_frames(analysis), line->name), 0);
        top_write_row(sink, buffer_span(&text));
    }
    buffer_free(&text);
}

static void append_side(struct buffer *out, const struct analysis *analysis,
                        const struct line_cost *line, enum side side)
{
    json_key(out, "self");
    json_amount(out, analysis, line->self, side);
    json_key(out, "total");
    json_amount(out, analysis, line->total, side);
}

static void append_line(struct buffer *out, const struct analysis *analysis,
                        const struct line_cost *line)
{
    buffer_add(out, "{\"file\": ");
    json_optional(out, line_table_file(analysis->lines, line->line.file).data);
    json_key(out, "line");
    json_number(out, line->line.number ? (double)line->line.number : NAN);
    json_key(out, "function");
    json_string(out, frames_text(analysis_frames(analysis), line->name));
    append_side(out, analysis, line, SIDE_MAIN);
    if (analysis->comparison) {
        buffer_add(out, ", \"before\": {");
        append_side(out, analysis, line, SIDE_BASE);
        buffer_add(out, "}");
    }
    buffer_add(out, "}");
}

void top_lines_write_json(struct sink *sink, const struct analysis *analysis,
                          const struct line_costs *lines, size_t limit)
{
    struct buffer out = {0};
    top_append_json_totals(&out, analysis);
    buffer_add(&out, ", \"lines\": [");
    for (size_t i = 0; i < MIN(limit, lines->count) && sink_ok(sink); i++) {
        buffer_add(&out, i ? ",\n  " : "\n  ");
        append_line(&out, analysis, &lines->items[i]);
        sink_write(sink, buffer_span(&out));
        out.length = 0;
    }
    buffer_add(&out, "\n]}\n");
    sink_write(sink, buffer_span(&out));
    buffer_free(&out);
}
