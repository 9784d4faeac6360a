#include "output/writer.h"

#include <strings.h>

#include "base/file.h"
#include "output/folded.h"
#include "output/info.h"
#include "output/perf_text.h"
#include "output/top.h"
#include "output/top_lines.h"
#include "output/top_waits.h"

static bool write_svg(struct sink *sink, const struct content *content, struct error *error)
{
    return svg_write(sink, content->analysis, content->show, content->svg, error);
}

static bool write_folded(struct sink *sink, const struct content *content, struct error *error)
{
    return folded_write_view(sink, content->analysis, content->show, error);
}

static bool write_perf_text(struct sink *sink, const struct content *content, struct error *error)
{
    (void)error;
    perf_text_write(sink, content->profile, content->input);
    return true;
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

static const struct {
    bool (*write)(struct sink *sink, const struct content *content, struct error *error);
    const char *ending; /* that chooses it in the browser; or NULL */
} writers[OUTPUTS] = {
    [OUTPUT_SVG] = {write_svg, ".svg"},
    [OUTPUT_FOLDED] = {write_folded, ".folded"},
    [OUTPUT_PERF_TEXT] = {write_perf_text, NULL},
    [OUTPUT_TOP] = {write_top, NULL},
    [OUTPUT_TOP_JSON] = {write_top_json, NULL},
    [OUTPUT_LINES] = {write_lines, NULL},
    [OUTPUT_LINES_JSON] = {write_lines_json, NULL},
    [OUTPUT_WAITS] = {write_waits, NULL},
    [OUTPUT_WAITS_JSON] = {write_waits_json, NULL},
    [OUTPUT_INFO] = {write_info, NULL},
    [OUTPUT_INFO_JSON] = {write_info_json, NULL},
};

enum output output_for_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (enum output output = 0; dot && output < OUTPUTS; output++) {
        if (writers[output].ending && strcasecmp(dot, writers[output].ending) == 0)
            return output;
    }
    return OUTPUTS;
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
    if (!output_spares_inputs(output, path, profile, error) || !sink_open(&sink, path, error))
        return false;
    sink.progress = progress;
    if (writers[output].write(&sink, content, error))
        return sink_close(&sink, error);
    sink_abandon(&sink);
    return false;
}
