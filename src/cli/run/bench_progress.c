#include "cli/run/bench_progress.h"

#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/system/descriptor.h"
#include "base/text.h"
#include "output/tables/bench.h"
#include "query/compare/settling.h"
#include "query/compare/usage.h"

enum {
    BINS = 40,
    LABEL_WIDTH = 10,
    USUAL_COLUMNS = 80,
};

void bench_progress_init(struct bench_progress *progress, bool is_ascii)
{
    struct span terminal = span_of(getenv("TERM"));
    *progress = (struct bench_progress){.is_shown = isatty(STDERR_FILENO) && terminal.length &&
                                                    !span_is(terminal, "dumb"),
                                        .is_ascii = is_ascii};
}

static struct buffer *add_line(struct bench_progress *progress)
{
    ARRAY_PUSH(progress->findings, (struct buffer){0});
    return &ARRAY_LAST(progress->findings);
}

static void clear_findings(struct bench_progress *progress)
{
    while (progress->findings.count)
        buffer_free(&progress->findings.items[--progress->findings.count]);
}

/* How many runs took each wall time from `least` to `most`. */
static void append_histogram(struct buffer *out, struct run_values runs, double least, double most,
                             bool is_ascii)
{
    static const char *const bars[][9] = {{"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"},
                                          {" ", ".", ".", ":", ":", "o", "o", "#", "#"}};
    size_t heights = COUNT_OF(bars[0]) - 1;
    size_t counts[BINS] = {0};
    size_t highest = heights / 2;
    for (size_t i = 0; i < runs.count; i++) {
        size_t *count = &counts[lround(share_of(runs.items[i] - least, most - least) * (BINS - 1))];
        ++*count;
        highest = MAX(highest, *count);
    }
    for (size_t i = 0; i < BINS; i++)
        buffer_add(out, bars[is_ascii][(counts[i] * heights + highest - 1) / highest]);
}

static void add_plot(struct bench_progress *progress, const struct analysis *analysis)
{
    const struct selection *selection = &analysis->selection;
    struct run_summary after = usage_summary(selection, USAGE_WALL, SIDE_MAIN);
    struct run_summary before = usage_summary(selection, USAGE_WALL, SIDE_BASE);
    double least = fmin(before.least, after.least);
    double most = fmax(before.most, after.most);
    for (int i = analysis->comparison ? 0 : 1; i < SIDES; i++) {
        struct run_values runs = usage_list(selection, USAGE_WALL, i ? SIDE_MAIN : SIDE_BASE);
        struct buffer *line = add_line(progress);
        const char *label = i ? "after" : "before";
        buffer_printf(line, "%*s  ", LABEL_WIDTH - 2, analysis->comparison ? label : "runs");
        append_histogram(line, runs, least, most, progress->is_ascii);
        buffer_printf(line, "  mean %s",
                      format_amount(i ? after.mean : before.mean, UNIT_NANOSECONDS).text);
        ARRAY_FREE(runs);
    }
    struct number left = format_amount(least, UNIT_NANOSECONDS);
    struct number right = format_amount(most, UNIT_NANOSECONDS);
    buffer_printf(add_line(progress), "%*s%s%*s%s", LABEL_WIDTH, "", left.text,
                  BINS - text_width(span_of(left.text)) - text_width(span_of(right.text)), "",
                  right.text);
}

void bench_progress_take(struct bench_progress *progress, const struct analysis *analysis)
{
    if (!progress->is_shown)
        return;
    clear_findings(progress);
    add_plot(progress, analysis);
    if (analysis->selection.runs[SIDE_MAIN] < LEAST_PAIRS)
        return;
    struct buffer *line = add_line(progress);
    buffer_add(line, "So far: ");
    bench_append_headline(line, analysis);
}

static void append_line(struct buffer *out, const struct bench_progress *progress, struct span text)
{
    struct winsize size = {0};
    struct buffer cut = {0};
    struct buffer safe = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    text_append_cut(&cut, text, (size.ws_col ? size.ws_col : USUAL_COLUMNS) - 1);
    text_append_safe(&safe, buffer_span(&cut));
    for (struct span rest = buffer_span(&safe); rest.length;) {
        struct glyph glyph = text_glyph(rest);
        if (progress->is_ascii)
            buffer_add_byte(out, text_ascii(glyph.code));
        else
            buffer_append(out, span_head(rest, glyph.bytes));
        rest = span_from(rest, glyph.bytes);
    }
    buffer_add(out, "\033[K\n");
    buffer_free(&cut);
    buffer_free(&safe);
}

/* `state` is NULL to draw nothing. */
static void redraw(struct bench_progress *progress, const char *state)
{
    struct buffer out = {0};
    if (progress->drawn)
        buffer_printf(&out, "\r\033[%zuA", progress->drawn);
    progress->drawn = state ? progress->findings.count + 1 : 0;
    for (size_t i = 0; i < progress->drawn; i++)
        append_line(&out, progress,
                    i ? buffer_span(&progress->findings.items[i - 1]) : span_of(state));
    buffer_add(&out, "\033[J");
    write_all(STDERR_FILENO, buffer_span(&out));
    buffer_free(&out);
}

void bench_progress_draw(struct bench_progress *progress, const char *state)
{
    if (progress->is_shown)
        redraw(progress, state);
}

void bench_progress_end(struct bench_progress *progress)
{
    if (progress->drawn)
        redraw(progress, NULL);
    clear_findings(progress);
    ARRAY_FREE(progress->findings);
}
