#include "output/writer.h"

#include <strings.h>

#include "base/file.h"
#include "output/folded.h"
#include "output/info.h"
#include "output/perf_text.h"
#include "output/pprof.h"
#include "output/top.h"
#include "output/top_lines.h"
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
    if (filters.length && excerpt.input.filters)
        buffer_printf(&filters, ", after %s", excerpt.input.filters);
    if (filters.length)
        excerpt.input.filters = buffer_string(&filters);
    ok = ok && pprof_write(sink, &excerpt, content->inlines_on_demand, error);
    buffer_free(&filters);
    excerpt_free(&excerpt);
    return ok;
}

/* Other viewers add all events up, so they get intervals only if those are asked for. */
static bool write_perf_text(struct sink *sink, const struct content *content, struct error *error)
{
    struct excerpt excerpt;
    bool ok = take_excerpt(&excerpt, content, sink->progress, error) &&
              perf_text_write(sink, &excerpt, !content->analysis || content->query->events, error);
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

static const struct {
    bool (*write)(struct sink *sink, const struct content *content, struct error *error);
    const char *ending; /* that chooses it; or NULL */
    bool is_compressed;
} writers[OUTPUTS] = {
    [OUTPUT_SVG] = {.write = write_svg, .ending = ".svg"},
    [OUTPUT_FOLDED] = {.write = write_folded, .ending = ".folded"},
    [OUTPUT_PPROF] = {.write = write_pprof, .ending = ".pb.gz", .is_compressed = true},
    [OUTPUT_PERF_TEXT] = {.write = write_perf_text, .ending = ".perf"},
    [OUTPUT_PERF_GZIP] = {.write = write_perf_text, .ending = ".perf.gz", .is_compressed = true},
    [OUTPUT_TOP] = {.write = write_top},
    [OUTPUT_TOP_JSON] = {.write = write_top_json},
    [OUTPUT_LINES] = {.write = write_lines},
    [OUTPUT_LINES_JSON] = {.write = write_lines_json},
    [OUTPUT_INFO] = {.write = write_info},
    [OUTPUT_INFO_JSON] = {.write = write_info_json},
};

enum output output_for_path(const char *path)
{
    size_t length = strlen(path);
    for (enum output output = 0; output < OUTPUTS; output++) {
        const char *ending = writers[output].ending;
        if (ending && length >= strlen(ending) &&
            strcasecmp(path + length - strlen(ending), ending) == 0)
            return output;
    }
    return OUTPUTS;
}

bool output_is_built_in(enum output output, struct error *error)
{
    return !writers[output].is_compressed || compressor_exists(error);
}

void output_append_endings(struct buffer *out)
{
    for (enum output output = 0; output < OUTPUTS; output++) {
        if (writers[output].ending) {
            buffer_separate(out, ", ");
            buffer_add(out, writers[output].ending);
        }
    }
}

static bool is_file_of(const struct input *input, const struct stat *file)
{
    struct stat status;
    struct buffer path = {0};
    buffer_add(&path, span_is(span_of(input->path), "-") ? "/dev/stdin" : input->path);
    if (stat(buffer_string(&path), &status) == 0 && S_ISDIR(status.st_mode))
        buffer_add(&path, "/data");
    bool same = stat(buffer_string(&path), &status) == 0 && file_is_same(&status, file);
    buffer_free(&path);
    return same;
}

bool output_spares_inputs(enum output output, const char *path, const struct profile *profile,
                          struct error *error)
{
    struct stat file;
    if (!path || span_is(span_of(path), "-") || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    for (size_t i = 0; i < profile->inputs.count; i++) {
        const struct input *input = &profile->inputs.items[i];
        if (!(output == OUTPUT_FOLDED && input->is_folded) && is_file_of(input, &file))
            return FAIL(error, "%s is one of the inputs, and would be lost; write to another file",
                        path);
    }
    return true;
}

bool output_write(enum output output, const char *path, const struct content *content,
                  struct progress *progress, struct error *error)
{
    struct sink sink;
    const struct profile *profile =
        content->analysis ? content->analysis->profile : content->profile;
    if (!output_is_built_in(output, error) || !output_spares_inputs(output, path, profile, error) ||
        !sink_open(&sink, path, error))
        return false;
    sink.progress = progress;
    sink.compressor = writers[output].is_compressed ? compressor_open() : NULL;
    if (writers[output].write(&sink, content, error))
        return sink_close(&sink, error);
    sink_abandon(&sink);
    return false;
}
