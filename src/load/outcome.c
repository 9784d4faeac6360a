#include "load/outcome.h"

#include <inttypes.h>

#include "base/number.h"

bool outcome_has_samples(const struct reader_context *context)
{
    const struct builder *builder = context->builder;
    const struct profile *profile = &builder->profile;
    return builder->held.count ||
           (profile->samples.count &&
            profile->series.items[ARRAY_LAST(profile->samples).series].input == context->input);
}

void outcome_warn_of_skipped_lines(struct reader_context *context)
{
    struct input *input = reader_input(context);
    input->recording.text.lines = context->line;
    if (input->recording.text.skipped)
        warnings_add(&context->builder->profile.warnings, context->input, WARNING_SKIPPED,
                     "%s: skipped %s, %s line %" PRIu64, input->name,
                     format_counted(input->recording.text.skipped, "unrecognised line").text,
                     input->recording.text.skipped == 1 ? "at" : "the first at",
                     input->recording.text.first_skipped);
}

static void warn_of_cut(struct reader_context *context, const char *reason)
{
    struct buffer place = {0};
    if (context->line)
        buffer_printf(&place, " near line %" PRIu64, context->line);
    warnings_add(&context->builder->profile.warnings, context->input, WARNING_INCOMPLETE,
                 "%s: cut off%s; the samples before that are loaded%s%s",
                 reader_input(context)->name, buffer_string(&place), *reason ? ": " : "", reason);
    buffer_free(&place);
}

static bool fail_without_samples(struct reader_context *context, const char *cut_reason)
{
    const struct input *input = reader_input(context);
    context->line = input->recording.text.first_skipped;
    if (*cut_reason)
        return FAIL(&context->error, "%s", cut_reason);
    if (context->cut)
        return FAIL(&context->error, "cut off before the first sample; copy the file again");
    if (input->recording.text.skipped)
        return FAIL(&context->error, "no samples in the %s format; check the file and --format",
                    input->format);
    if (input->recording.heap.period)
        return FAIL(&context->error, "no allocation was sampled; --heap=1 takes all, in programs "
                                     "that load a shared C library");
    return FAIL(&context->error, "there are no samples; record for longer, or at a higher rate");
}

bool outcome_conclude(struct reader_context *context, bool names_lines)
{
    if (!outcome_has_samples(context))
        return fail_without_samples(context, context->cut_reason.text);
    if (!names_lines)
        context->line = 0;
    if (context->needs_perf)
        reader_warn(context, "it holds %s, so perf script has read it", context->needs_perf);
    if (context->cut && context->options->strict)
        return FAIL(&context->error, "cut off; without --strict the whole samples are loaded");
    if (context->cut)
        warn_of_cut(context, context->cut_reason.text);
    outcome_warn_of_skipped_lines(context);
    return true;
}
