#include "output/perf_text.h"

#include <inttypes.h>

#include "base/number.h"

static void append_header(struct buffer *out, const struct profile *profile,
                          const struct sample *sample)
{
    const struct series *series = &profile->series.items[sample->series];
    if (sample->thread != NO_ID) {
        const struct thread *thread = &profile->threads.items[sample->thread];
        buffer_printf(out, "%.*s ", SPAN_ARGS(thread->comm));
        if (thread->pid != NO_PID)
            buffer_printf(out, "%" PRId64 "/", thread->pid);
        buffer_printf(out, "%" PRId64 " ", thread->tid == NO_PID ? -1 : thread->tid);
    }
    if (sample->cpu != NO_CPU)
        buffer_printf(out, "[%03u] ", sample->cpu);
    int64_t time = MAX(sample->time, 0);
    buffer_printf(out, "%" PRId64 ".%09" PRId64 ": ", time / 1000000000, time % 1000000000);
    if (!span_is(span_of(series->unit), UNIT_SAMPLES))
        buffer_printf(out, "%10" PRIu64 " ", sample->weight);
    buffer_printf(out, "%s:\n", *series->event ? series->event : "samples");
}

/* Addresses are not kept. The empty argument list stops a reader from cutting the name again. */
static void append_frame(struct buffer *out, const struct frames *frames, uint32_t frame)
{
    enum frame_kind kind = frames_at(frames, frame)->kind;
    struct span name = frames_name(frames, frame);
    struct span module = frames_module(frames, frame);
    if (module.length == 0)
        module = span_of(kind == KIND_INLINED ? "inlined" : "[unknown]");
    buffer_printf(out, "\t%16d ", 0);
    buffer_append(out, kind == KIND_UNKNOWN ? SPAN("[unknown]") : name);
    bool guard = span_contains(name, "(") && !span_starts(name, "RegExp:") &&
                 !is_one_of(name.data[name.length - 1], " .:");
    buffer_printf(out, "%s (%.*s)\n", guard && kind != KIND_UNKNOWN ? "()" : "", SPAN_ARGS(module));
}

void perf_text_write(struct sink *sink, const struct profile *profile, uint32_t input)
{
    struct buffer text = {0};
    if (profile->inputs.items[input].command) {
        buffer_printf(&text, "# cmdline : %s", profile->inputs.items[input].command);
        buffer_replace(&text, '\n', ' ');
        sink_line(sink, buffer_span(&text));
    }
    for (size_t i = 0; i < profile->samples.count && sink_ok(sink); i++) {
        const struct sample *sample = &profile->samples.items[i];
        if (profile->series.items[sample->series].input != input)
            continue;
        text.length = 0;
        append_header(&text, profile, sample);
        for (uint32_t at = sample->stack; at != ROOT_STACK;
             at = stacks_at(&profile->stacks, at)->parent) {
            uint32_t frame = stacks_at(&profile->stacks, at)->label;
            if (frames_at(&profile->frames, frame)->kind != KIND_PROCESS ||
                span_is(frames_name(&profile->frames, frame), TRUNCATED_NAME))
                append_frame(&text, &profile->frames, frame);
        }
        buffer_add(&text, "\n");
        sink_write(sink, buffer_span(&text));
    }
    buffer_free(&text);
}
