#include "query/summary.h"

#include <math.h>
#include <stdio.h>

#include "query/compare/noise.h"
#include "query/compare/scope.h"
#include "query/evidence/runtimes.h"

#define NOTABLE_SHIFT 0.03
#define UNEVEN_TOTALS 0.2

static struct costs unfiltered(const struct analysis *analysis)
{
    struct costs whole = analysis->ledger.whole;
    /* Each side starts from the whole recording and takes its own range. */
    if (analysis->selection.one_recording)
        costs_subtract(&whole, analysis->ledger.omitted[OMIT_TIME]);
    return whole;
}

double summary_share(const struct analysis *analysis, struct costs costs)
{
    return share_of(analysis_size(analysis, costs), analysis_size(analysis, unfiltered(analysis)));
}

double summary_kept_share(const struct analysis *analysis)
{
    struct costs busy = unfiltered(analysis);
    costs_subtract(&busy, analysis->ledger.omitted[OMIT_IDLE]);
    return share_of(analysis_size(analysis, analysis_total(analysis)),
                    analysis_size(analysis, busy));
}

static void append_range(struct buffer *out, struct time_range range)
{
    if (range.kind != TIME_RANGE) {
        buffer_add(out, "the rest");
        return;
    }
    time_range_append(out, range);
    if (isinf(range.to.value))
        buffer_add(out, "end");
    else if (!range.to.percent && !range.to.by_clock)
        buffer_add(out, " s");
}

/* The name, with as many folders as tell it from the other inputs. */
static struct span short_name(const struct selection *selection, const struct input *input)
{
    struct span name = span_of(input->name);
    struct span file = span_basename(name);
    for (size_t i = 0; i < selection->inputs.count; i++) {
        const struct input *other = selection_input(selection, i);
        if (other->side != input->side && span_equal(span_basename(span_of(other->name)), file) &&
            file.length < name.length) {
            struct span folder = span_basename(span_head(name, name.length - file.length - 1));
            return span_from(name, (size_t)(folder.data - name.data));
        }
    }
    return span_starts(name, "/dev/") ? name : file;
}

struct span summary_program(const struct profile *profile, const struct input *input)
{
    struct span words = span_of(input->recording.program);
    struct span program = span_basename(span_take_word(&words));
    if (input->recording.scope == SCOPE_SYSTEM)
        return SPAN("system");
    if (program.length == 0)
        return profile->threads.count ? profile->threads.items[0].comm : SPAN("");
    while (words.length && runtime_named(program) != RUNTIME_NONE) {
        struct span word = span_take_word(&words);
        if (span_is(word, "-c") || span_is(word, "-e"))
            break;
        if (word.length && !span_starts(word, "-"))
            return span_basename(word);
    }
    return program;
}

void summary_append_side(struct buffer *out, const struct analysis *analysis, enum side side)
{
    const struct query *query = &analysis->query;
    if (analysis->selection.one_recording) {
        append_range(out, (side == SIDE_BASE) != query->swapped ? query->base_time : query->time);
        return;
    }
    const struct input *first = NULL;
    size_t count = 0;
    for (uint32_t i = 0; i < analysis->profile->inputs.count; i++) {
        if (selection_uses(&analysis->selection, i, side) && count++ == 0)
            first = &analysis->profile->inputs.items[i];
    }
    if (first && first->pair && first->recording.program) {
        buffer_printf(out, "%s ×%zu", first->recording.program, count);
        return;
    }
    if (first)
        buffer_append(out, short_name(&analysis->selection, first));
    if (count > 1)
        buffer_printf(out, " +%zu", count - 1);
}

struct number summary_amount(const struct analysis *analysis, double amount)
{
    if (analysis->selection.intervals)
        return format_amount(amount / 1e9, "thread-seconds");
    return format_amount(amount, analysis->selection.unit);
}

struct number summary_event_amount(const struct analysis *analysis, const struct event *event)
{
    return format_amount(event->block_event ? analysis->heap.of[event->block_event].amount
                                            : event->weight,
                         event->unit);
}

static void append_side_total(struct buffer *out, const struct analysis *analysis, enum side side)
{
    struct costs total = analysis_total(analysis);
    summary_append_side(out, analysis, side);
    double amount = analysis->comparison ? summary_recorded(analysis, side)
                                         : analysis_amount(analysis, total, side);
    buffer_printf(out, ": %s", summary_amount(analysis, amount).text);
    if (analysis->scale.counted && !analysis->comparison && !analysis->selection.intervals &&
        !span_is(span_of(analysis->selection.unit), UNIT_SAMPLES))
        buffer_printf(out, " in %s", format_counted(total.side[side].samples, "sample").text);
}

void summary_append_profile(struct buffer *out, const struct analysis *analysis)
{
    if (analysis->comparison) {
        buffer_add(out, "before ");
        append_side_total(out, analysis, SIDE_BASE);
        buffer_add(out, ", after ");
    }
    append_side_total(out, analysis, SIDE_MAIN);
    if (*analysis->selection.event)
        buffer_printf(out, " (%s)", analysis->selection.event);
    struct buffer filters = {0};
    summary_append_filters(&filters, analysis);
    if (filters.length)
        buffer_printf(out, "; %s keeps %s", buffer_string(&filters),
                      format_share(summary_kept_share(analysis)).text);
    buffer_free(&filters);
}

static void describe_omission(struct buffer *text, const struct analysis *analysis,
                              enum omission omission)
{
    const struct query *query = &analysis->query;
    if (omission == OMIT_IDLE && costs_any(analysis->ledger.omitted[OMIT_IDLE])) {
        buffer_add(text, "no-idle");
    } else if (omission == OMIT_TIME && analysis->selection.timed &&
               !analysis->selection.one_recording) {
        buffer_add(text, query->time.kind == TIME_RANGE ? "time " : "");
        if (query->time.kind == TIME_RANGE)
            append_range(text, query->time);
        if (query->base_time.kind != TIME_ALL) {
            buffer_separate(text, ", ");
            buffer_add(text, "base-time ");
            append_range(text, query->base_time);
        }
    } else if (omission == OMIT_THREAD && query->thread) {
        buffer_printf(text, "thread %s", query->thread);
    } else if (omission == OMIT_CPU && query->cpus) {
        buffer_printf(text, "cpu %s", query->cpus);
    }
}

bool summary_next_filter(const struct analysis *analysis, size_t *next, struct filter *filter,
                         struct buffer *text)
{
    for (text->length = 0; text->length == 0; ++*next) {
        if (*next < OMISSIONS) {
            *filter =
                (struct filter){(enum omission) * next, true, analysis->ledger.omitted[*next]};
            describe_omission(text, analysis, filter->omission);
            continue;
        }
        size_t index = *next - OMISSIONS;
        if (index == analysis->query.step_count)
            return false;
        struct step step = analysis->query.steps[index];
        *filter = (struct filter){OMIT_NOTHING, step.pattern && step.kind != STEP_HIDE,
                                  analysis->ledger.dropped[index]};
        if (step.kind != STEP_REVERSE)
            buffer_printf(text, "%s%s%s", step_name(step.kind), step.pattern ? " " : "",
                          step.pattern ? step.pattern : "");
    }
    return true;
}

void summary_append_filters(struct buffer *out, const struct analysis *analysis)
{
    size_t start = out->length;
    struct filter filter;
    struct buffer text = {0};
    for (size_t next = 0; summary_next_filter(analysis, &next, &filter, &text);) {
        if (filter.omission != OMIT_IDLE)
            buffer_printf(out, "%s%s", out->length > start ? ", " : "", buffer_string(&text));
    }
    buffer_free(&text);
}

/* Counts a pair of numbers, unless it has been seen. */
static void count_once(struct strings *seen, int64_t first, int64_t second)
{
    int64_t key[] = {first, second};
    strings_intern(seen, (struct span){(const char *)key, sizeof key});
}

struct thread_counts summary_thread_counts(const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    bool *active = allocate(profile->threads.count, sizeof *active);
    for (struct selected at = {0}; analysis_next(analysis, &at);) {
        if (at.side == SIDE_MAIN && at.sample->thread != NO_ID)
            active[at.sample->thread] = true;
    }
    /* A thread that was renamed is still one thread. */
    struct strings processes = {0};
    struct strings threads = {0};
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        if (active[i] && thread->pid != NO_PID)
            count_once(&processes, thread->pid, 0);
        if (active[i])
            count_once(&threads, thread->tid, thread->tid == NO_PID ? i : thread->pid);
    }
    struct thread_counts counts = {strings_count(&processes), strings_count(&threads)};
    strings_free(&processes);
    strings_free(&threads);
    free(active);
    return counts;
}

/* Comparisons */

struct number summary_difference(const struct analysis *analysis, struct costs costs)
{
    return format_difference(analysis_amount(analysis, costs, SIDE_MAIN) -
                                 analysis_amount(analysis, costs, SIDE_BASE),
                             analysis->selection.unit);
}

struct number summary_ratio(const struct analysis *analysis, struct costs costs)
{
    struct number number = {""};
    double ratio = share_of(analysis_amount(analysis, costs, SIDE_MAIN),
                            analysis_amount(analysis, costs, SIDE_BASE));
    if (ratio >= 10000)
        snprintf(number.text, sizeof number.text, ">9999×");
    else if (ratio > 0)
        snprintf(number.text, sizeof number.text, "%.*f×", ratio < 10 ? 2 : 0, ratio);
    return number;
}

struct number summary_brief_change(const struct analysis *analysis, struct costs costs,
                                   struct costs total)
{
    const char *word = total.side[SIDE_MAIN].weight ? "" : "gone ";
    struct number number;
    snprintf(number.text, sizeof number.text, "%s%.20s",
             total.side[SIDE_BASE].weight ? word : "new ",
             format_change(analysis_change(analysis, costs), true).text);
    return number;
}

double summary_recorded(const struct analysis *analysis, enum side side)
{
    return (double)analysis_total(analysis).side[side].weight * analysis->scale.of_sample /
           MAX(analysis->selection.runs[side], 1);
}

/* What the weights measure. */
struct noun {
    const char *text;
    bool plural;
};

static struct noun noun_of(const struct selection *selection)
{
    static const char *const times[QUANTITIES] = {
        [QUANTITY_CPU_TIME] = "CPU time",
        [QUANTITY_WAITING] = "waiting time",
        [QUANTITY_WALL] = "wall time",
    };
    static const struct noun blocks[BLOCK_EVENTS] = {
        [BLOCKS_AT_PEAK] = {"heap at the peak", false},
        [BLOCKS_IN_USE] = {"heap in use", false},
        [BLOCKS_ALLOCATED] = {"memory allocated", false},
        [BLOCKS_COUNTED] = {"allocations", true},
    };
    struct span unit = span_of(selection->unit);
    enum quantity quantity = selection->quantity;
    if (selection->block_event)
        return blocks[selection->block_event];
    if (span_is(unit, UNIT_NANOSECONDS) ||
        (quantity == QUANTITY_CPU_TIME && span_is(unit, UNIT_SAMPLES)))
        return (struct noun){times[quantity] ? times[quantity] : "time", false};
    return (struct noun){unit.length ? selection->unit : "weight", span_ends(unit, "s")};
}

static void append_factor(struct buffer *out, double before, double after)
{
    double factor = share_of(fmax(before, after), fmin(before, after));
    if (factor >= 2)
        buffer_printf(out, "%.*f× ", factor < 10 ? 1 : 0, factor);
    else if (factor > 0)
        buffer_printf(out, "%s ", format_brief_share(fabs(after - before) / before).text);
}

void summary_append_result(struct buffer *out, const struct analysis *analysis)
{
    struct costs total = analysis_total(analysis);
    struct noun noun = noun_of(&analysis->selection);
    double before = analysis_amount(analysis, total, SIDE_BASE);
    double after = analysis_amount(analysis, total, SIDE_MAIN);
    bool moved = noise_total_is_notable(analysis);
    const char *less = noun.plural ? "fewer" : "less";
    if (moved) {
        append_factor(out, before, after);
        buffer_printf(out, "%s %s", after > before ? "more" : less, noun.text);
    } else if (analysis->scale.normalization == NORMALIZE_TOTAL) {
        buffer_add(out, "Scaled to match");
    } else {
        buffer_printf(out, "Similar %s", noun.plural ? "totals" : noun.text);
    }
    if (analysis->scale.normalization == NORMALIZE_DURATION)
        buffer_add(out, " a second");
    else if (analysis->scale.normalization == NORMALIZE_OPS)
        buffer_add(out, " per op");
    else if (analysis->scale.normalization == NORMALIZE_TOTAL && moved)
        buffer_add(out, " by share");
}

bool summary_append_failure(struct buffer *out, const struct selection *selection)
{
    for (size_t i = 0; i < selection->inputs.count && !selection->one_recording; i++) {
        const struct recording *run = &selection_input(selection, i)->recording;
        if (!recording_has_failed(run))
            continue;
        buffer_printf(out, "Not comparable: the run %s ",
                      selection_uses(selection, selection->inputs.items[i], SIDE_BASE) ? "before"
                                                                                       : "after");
        recording_append_ending(out, run);
        return true;
    }
    return false;
}

bool summary_is_uneven(const struct analysis *analysis)
{
    struct costs total = analysis_total(analysis);
    return analysis->scale.normalization == NORMALIZE_NONE && !costs_are_one_sided(total) &&
           fabs(analysis_change(analysis, total)) >= UNEVEN_TOTALS &&
           (!analysis->scale.counted || !costs_any(analysis->comparison->causes.changed) ||
            fabs(analysis->comparison->noise.shift - 1) >= UNEVEN_TOTALS) &&
           !scope_is_one_command(&analysis->selection);
}

void summary_append_normalization(struct buffer *out, const struct analysis *analysis)
{
    buffer_add(out, "normalize ");
    normalization_append(out, analysis->scale.normalization, &analysis->query);
}

void summary_append_shift(struct buffer *out, const struct analysis *analysis)
{
    /* Scaling to a total or a duration that itself changed would make up a shift. */
    bool real = analysis->scale.normalization == NORMALIZE_NONE ||
                analysis->scale.normalization == NORMALIZE_OPS;
    if (real && analysis->scale.counted &&
        fabs(analysis->comparison->noise.drift - 1) >= NOTABLE_SHIFT)
        buffer_printf(
            out, "%s functions %s",
            analysis_share(analysis, analysis->comparison->causes.changed) < 0.5 ? "all" : "other",
            format_change(analysis->comparison->noise.drift - 1, true).text);
}

void summary_append_verdict(struct buffer *out, const struct analysis *analysis,
                            const char *separator)
{
    buffer_printf(out, "total %s (%s)",
                  format_change(analysis_change(analysis, analysis_total(analysis)), false).text,
                  verdict_name(analysis->comparison->noise.total));
    struct buffer shift = {0};
    summary_append_shift(&shift, analysis);
    if (shift.length)
        buffer_printf(out, "%s%s", separator, buffer_string(&shift));
    buffer_add(out, separator);
    summary_append_normalization(out, analysis);
    buffer_free(&shift);
}
