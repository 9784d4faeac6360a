#include "output/tables/top_waits.h"

#include <inttypes.h>

#include "base/text.h"
#include "layout/shorten.h"
#include "output/json.h"
#include "query/summary.h"

enum {
    NAME_WIDTH = 40,
    GAP = 2,
};

static const struct sample *sample_of(const struct analysis *analysis, const struct wait *wait)
{
    return &analysis->profile->samples.items[wait->sample];
}

static struct span thread_of(const struct analysis *analysis, uint32_t thread)
{
    return strings_text(&analysis->profile->thread_names, thread);
}

/* Text */

static void append_name(struct buffer *out, struct span name)
{
    struct buffer fitted = {0};
    shorten(&fitted, name, NAME_WIDTH);
    text_append_safe(out, buffer_span(&fitted));
    buffer_free(&fitted);
}

static void append_place(struct buffer *out, const struct analysis *analysis,
                         const struct sample *sample)
{
    struct span name = wait_place_name(analysis, sample->stack);
    append_name(out, name.length ? name : SPAN("(no stack)"));
}

static void append_name_and_id(struct buffer *out, const struct thread *thread)
{
    text_append_safe(out, thread->comm);
    thread_append_id(out, ' ', thread->tid);
}

static void append_thread(struct buffer *out, const struct analysis *analysis,
                          const struct sample *sample)
{
    append_name_and_id(out, &analysis->profile->threads.items[sample->thread]);
}

typedef void cell_writer(struct buffer *out, const struct analysis *analysis,
                         const struct sample *sample);

struct column {
    const char *title;
    cell_writer *append;
    int width;
};

/* Returns the width of what it holds, before the padding. */
static int append_cell(struct buffer *out, const struct column *column,
                       const struct analysis *analysis, const struct sample *sample)
{
    size_t start = out->length;
    column->append(out, analysis, sample);
    int width = text_width(span_from(buffer_span(out), start));
    buffer_printf(out, "%*s", MAX(column->width - width, 0) + GAP, "");
    return width;
}

static void append_duration(struct buffer *out, int64_t time)
{
    struct number amount = {"-"};
    if (time != NO_TIME)
        amount = format_amount((double)time, UNIT_NANOSECONDS);
    buffer_printf(out, "%*s%s", MAX(9 - text_width(span_of(amount.text)), 0), "", amount.text);
}

static void append_row(struct buffer *out, const struct analysis *analysis, const struct wait *wait,
                       struct column columns[2])
{
    const struct sample *sample = sample_of(analysis, wait);
    const struct waker *waker = sample_waker(analysis->profile, sample);
    const char *reason = wait_reason(wait->kind);
    out->length = 0;
    append_duration(out, wait->length);
    buffer_add(out, "  ");
    append_duration(out, wait->run_queue);
    buffer_printf(out, " %9.4f s  %-9s  %-9s  ", (double)wait->start / 1e9,
                  run_state_name(timing_state(analysis->profile, sample)), reason ? reason : "-");
    for (size_t i = 0; i < 2; i++) {
        int width = append_cell(out, &columns[i], analysis, sample);
        columns[i].width = MAX(columns[i].width, width);
    }
    if (waker) {
        struct whereabouts place = wait_waker_place(analysis, sample);
        append_name_and_id(out, &analysis->profile->threads.items[waker->thread]);
        buffer_add(out, place.word);
        append_name(out, place.name);
    }
    while (out->data[out->length - 1] == ' ')
        out->length--;
}

static void write_omissions(struct sink *sink, const struct wait_list *waits, size_t listed)
{
    int64_t longest = 0;
    for (size_t i = listed; i < waits->count; i++)
        longest = MAX(longest, waits->items[i].length);
    if (listed < waits->count)
        sink_printf(sink, "Not listed: %s of up to %s; raise --limit\n",
                    format_counted(waits->count - listed, "wait").text,
                    format_amount((double)longest, UNIT_NANOSECONDS).text);
    if (waits->hidden)
        sink_printf(sink, "Not listed: %s of idle threads; give --idle\n",
                    format_counted(waits->hidden, "wait").text);
}

void top_waits_write_text(struct sink *sink, const struct analysis *analysis,
                          const struct wait_list *waits, size_t limit)
{
    struct column columns[] = {{"thread", append_thread, 6}, {"function", append_place, 8}};
    struct buffer line = {0};
    size_t count = MIN(limit, waits->count);
    summary_append_profile(&line, analysis);
    sink_line(sink, buffer_span(&line));
    for (size_t i = 0; i < count; i++) /* finds the widths */
        append_row(&line, analysis, &waits->items[i], columns);
    sink_printf(sink, "\n%9s  %9s %11s  %-9s  %-9s  %-*s  %-*s  woken by\n", "waited", "run queue",
                "from", "state", "reason", columns[0].width, columns[0].title, columns[1].width,
                columns[1].title);
    for (size_t i = 0; i < count && sink_ok(sink); i++) {
        if (i > 0 && waits->items[i].is_intended && !waits->items[i - 1].is_intended)
            sink_line(sink, SPAN(INTENDED_WAITS ":"));
        append_row(&line, analysis, &waits->items[i], columns);
        sink_line(sink, buffer_span(&line));
    }
    write_omissions(sink, waits, count);
    buffer_free(&line);
}

/* JSON */

static void append_stack(struct buffer *out, const struct analysis *analysis, uint32_t stack)
{
    struct frame_path path = {0};
    wait_path(&path, analysis, stack);
    json_key(out, "stack");
    buffer_add(out, "[");
    for (size_t i = path.count; i-- > 0;) {
        json_next(out);
        json_string(out, frames_name(analysis_frames(analysis), path.items[i]));
    }
    buffer_add(out, "]");
    ARRAY_FREE(path);
}

static void append_wait(struct buffer *out, const struct analysis *analysis,
                        const struct wait *wait)
{
    const struct sample *sample = sample_of(analysis, wait);
    const struct waker *waker = sample_waker(analysis->profile, sample);
    enum run_state state = timing_state(analysis->profile, sample);
    buffer_add(out, "{\"thread\": ");
    json_string(out, thread_of(analysis, sample->thread));
    json_key(out, "start_s");
    json_number(out, (double)wait->start / 1e9);
    json_key(out, "duration_ns");
    buffer_printf(out, "%" PRId64, wait->length);
    json_key(out, "state");
    json_optional(out, state == STATE_WAITING ? NULL : run_state_name(state));
    json_key(out, "reason");
    json_optional(out, wait_reason(wait->kind));
    json_key(out, "run_queue_ns");
    if (wait->run_queue == NO_TIME)
        buffer_add(out, "null");
    else
        buffer_printf(out, "%" PRId64, wait->run_queue);
    append_stack(out, analysis, sample->stack);
    json_key(out, "waker");
    if (waker) {
        buffer_add(out, "{\"thread\": ");
        json_string(out, thread_of(analysis, waker->thread));
        append_stack(out, analysis, waker->stack);
    }
    buffer_add(out, waker ? "}}" : "null}");
}

void top_waits_write_json(struct sink *sink, const struct analysis *analysis,
                          const struct wait_list *waits, size_t limit)
{
    struct buffer out = {0};
    sink_write(sink, SPAN("{\"waits\": ["));
    for (size_t i = 0; i < MIN(limit, waits->count) && sink_ok(sink); i++) {
        buffer_set(&out, span_of(i ? ",\n  " : "\n  "));
        append_wait(&out, analysis, &waits->items[i]);
        sink_write(sink, buffer_span(&out));
    }
    sink_printf(sink, "\n], \"not_listed\": {\"beyond_limit\": %zu, \"idle\": %zu}}\n",
                waits->count - MIN(limit, waits->count), waits->hidden);
    buffer_free(&out);
}
