#include "output/writer.h"

#include "base/system/file.h"
#include "formats/format.h"
#include "output/folded.h"
#include "output/guard.h"
#include "output/info.h"
#include "output/perf_text.h"
#include "output/pprof.h"
#include "output/tables/top.h"
#include "output/tables/top_lines.h"
#include "output/tables/top_waits.h"
#include "query/summary.h"

static bool write_svg(struct sink *sink, const struct content *content, struct error *error)
{
    return svg_write(sink, content->analysis, content->show, content->svg, error);
}

static bool write_folded(struct sink *sink, const struct content *content, struct error *error)
{
    return folded_write_view(sink, content->analysis, content->show, error);
}

/* Free the excerpt even after a failure. */
static bool take_excerpt(struct excerpt *excerpt, const struct content *content,
                         struct progress *progress, struct error *error)
{
    const struct analysis *analysis = content->analysis;
    if (analysis)
        return excerpt_of_query(excerpt, analysis->profile, content->query, analysis->lines,
                                progress, error);
    excerpt_of_input(excerpt, content->profile, content->input);
    return true;
}

static bool write_pprof(struct sink *sink, const struct content *content, struct error *error)
{
    struct excerpt excerpt;
    struct buffer filters = {0};
    bool ok = take_excerpt(&excerpt, content, sink->progress, error);
    if (ok && content->analysis)
        summary_append_filters(&filters, content->analysis);
    if (filters.length && excerpt.recording.filters)
        buffer_printf(&filters, ", after %s", excerpt.recording.filters);
    if (filters.length)
        excerpt.recording.filters = buffer_string(&filters);
    ok = ok && pprof_write(sink, &excerpt, content->inlines_on_demand, error);
    buffer_free(&filters);
    excerpt_free(&excerpt);
    return ok;
}

/* Other viewers add all events up, so they get intervals only on request, or if there is no other
 * copy. */
static bool write_perf_text(struct sink *sink, const struct content *content, struct error *error)
{
    struct excerpt excerpt;
    bool intervals = !content->analysis || content->is_new_recording || content->query->events;
    bool ok = take_excerpt(&excerpt, content, sink->progress, error) &&
              perf_text_write(sink, &excerpt, intervals, error);
    excerpt_free(&excerpt);
    return ok;
}

static bool write_top(struct sink *sink, const struct content *content, struct error *error)
{
    (void)error;
    top_write_text(sink, content->analysis, content->ranking, content->measure, content->limit);
    return true;
}

static bool write_top_json(struct sink *sink, const struct content *content, struct error *error)
{
    (void)error;
    top_write_json(sink, content->analysis, content->ranking, content->measure, content->limit);
    return true;
}

static bool write_lines(struct sink *sink, const struct content *content, struct error *error)
{
    (void)error;
    top_lines_write_text(sink, content->analysis, content->lines, content->measure, content->limit);
    return true;
}

static bool write_lines_json(struct sink *sink, const struct content *content, struct error *error)
{
    (void)error;
    top_lines_write_json(sink, content->analysis, content->lines, content->limit);
    return true;
}

static bool write_waits(struct sink *sink, const struct content *content, struct error *error)
{
    (void)error;
    top_waits_write_text(sink, content->analysis, content->waits, content->limit);
    return true;
}

static bool write_waits_json(struct sink *sink, const struct content *content, struct error *error)
{
    (void)error;
    top_waits_write_json(sink, content->analysis, content->waits, content->limit);
    return true;
}

static bool write_info(struct sink *sink, const struct content *content, struct error *error)
{
    (void)error;
    info_write_text(sink, content->analysis);
    return true;
}

static bool write_info_json(struct sink *sink, const struct content *content, struct error *error)
{
    (void)error;
    info_write_json(sink, content->analysis);
    return true;
}

static bool write_bench(struct sink *sink, const struct content *content, struct error *error)
{
    (void)error;
    bench_write_text(sink, content->bench);
    return true;
}

static bool write_bench_json(struct sink *sink, const struct content *content, struct error *error)
{
    (void)error;
    bench_write_json(sink, content->bench);
    return true;
}

static const struct {
    bool (*write)(struct sink *sink, const struct content *content, struct error *error);
    const char *ending;          /* that chooses it; or NULL */
    const char *offered;         /* how that is usually spelt */
    const struct format *format; /* of an export */
} writers[OUTPUTS] = {
    [OUTPUT_SVG] = {.write = write_svg, .ending = ".svg", .offered = ".svg"},
    [OUTPUT_FOLDED] = {.write = write_folded, .ending = ".folded", .offered = ".folded"},
    [OUTPUT_PPROF] = {write_pprof, ".pb", ".pb.gz", &pprof_format},
    [OUTPUT_PERF_TEXT] = {write_perf_text, ".perf", ".perf, .perf.gz", &perf_format},
    [OUTPUT_TOP] = {.write = write_top},
    [OUTPUT_TOP_JSON] = {.write = write_top_json},
    [OUTPUT_LINES] = {.write = write_lines},
    [OUTPUT_LINES_JSON] = {.write = write_lines_json},
    [OUTPUT_WAITS] = {.write = write_waits},
    [OUTPUT_WAITS_JSON] = {.write = write_waits_json},
    [OUTPUT_INFO] = {.write = write_info},
    [OUTPUT_INFO_JSON] = {.write = write_info_json},
    [OUTPUT_BENCH] = {.write = write_bench},
    [OUTPUT_BENCH_JSON] = {.write = write_bench_json},
};

enum output output_for_path(const char *path)
{
    struct span name = span_of(path);
    compression_take_ending(&name);
    for (enum output output = 0; output < OUTPUTS; output++) {
        if (writers[output].ending && file_drop_ending(&name, writers[output].ending))
            return output;
    }
    return OUTPUTS;
}

void output_append_endings(struct buffer *out)
{
    for (enum output output = 0; output < OUTPUTS; output++) {
        if (writers[output].offered) {
            buffer_separate(out, ", ");
            buffer_add(out, writers[output].offered);
        }
    }
}

bool output_open_picture(struct sink *sink, const char *path, const struct profile *profile,
                         struct error *error)
{
    return guard_inputs(path, profile, false, error) && guard_recording(path, NULL, error) &&
           sink_open(sink, path, error);
}

/* Whether folded output has all that the folded inputs had, so that it may replace one. */
static bool folds_everything(const struct content *content)
{
    const struct analysis *analysis = content->analysis;
    const struct profile *profile = analysis->profile;
    struct buffer filters = {0};
    summary_append_filters(&filters, analysis);
    bool all = filters.length == 0 && analysis->query.step_count == 0 &&
               !analysis->shape.reversed && !content->show->zoom &&
               !(analysis->comparison && profile->inputs.count > 1);
    for (size_t i = 0; i < profile->inputs.count; i++)
        all = all && profile->inputs.items[i].recording.text.skipped == 0;
    buffer_free(&filters);
    return all;
}

static bool destroys_nothing(enum output output, const char *path, const struct content *content,
                             struct error *error)
{
    const struct profile *profile =
        content->analysis ? content->analysis->profile : content->profile;
    const struct format *format = writers[output].format;
    bool rewrites = output == OUTPUT_FOLDED && content->analysis && folds_everything(content);
    return guard_inputs(path, profile, rewrites, error) &&
           (content->is_new_recording ||
            guard_recording(path, format ? format->name : NULL, error));
}

bool output_write(enum output output, const char *path, const struct content *content,
                  struct progress *progress, struct error *error)
{
    struct sink sink;
    if (!destroys_nothing(output, path, content, error) || !sink_open(&sink, path, error))
        return false;
    sink.progress = progress;
    sink.keeps_old = content->is_new_recording;
    if (writers[output].write(&sink, content, error))
        return sink_close(&sink, error);
    sink_abandon(&sink);
    return false;
}
