#include "layout/headline.h"

#include <math.h>

#include "base/text.h"
#include "layout/estimate_words.h"
#include "layout/heap_words.h"
#include "layout/shorten.h"
#include "query/compare/noise.h"
#include "query/compare/usage.h"
#include "query/summary.h"

enum {
    MOST_NAMED = 2,
    LEAST_NAME = 10,
    LONGEST_NAME = 22,
    REPORT_COLUMNS = 160,
};

/* The part of the total's change that a function must explain to be named at all. */
#define LEAST_EXPLAINED 0.2

/* Times that may differ by more than this are not called similar. */
#define WIDEST_SIMILAR 0.5

struct culprits {
    const char *words;
    const struct change *list[MOST_NAMED];
    int count;
};

/* The part of the total's change that one change makes. */
static double explained_by(const struct change *change, const struct analysis *analysis)
{
    return change->share / analysis_change(analysis, analysis_total(analysis));
}

/* The first changes that make up most of the total's; otherwise one that makes much of it. */
static struct culprits find_culprits(const struct analysis *analysis, const struct changes *changes,
                                     int most)
{
    if (!noise_total_is_notable(analysis))
        return (struct culprits){"; see ", {changes->items}, 1};
    struct culprits culprits = {.words = "; mostly "};
    double part = 0;
    for (size_t i = 0; i < changes->count && culprits.count < most && part <= 0.5; i++) {
        double explained = explained_by(&changes->items[i], analysis);
        if (explained < LEAST_EXPLAINED / (culprits.count + 1))
            continue;
        culprits.list[culprits.count++] = &changes->items[i];
        part += explained;
    }
    return part > 0.5 ? culprits
                      : (struct culprits){"; see ", {culprits.list[0]}, MIN(culprits.count, 1)};
}

static bool is_mostly_interrupts(const struct analysis *analysis)
{
    struct costs total = analysis_total(analysis);
    return noise_total_is_notable(analysis) &&
           analysis_change(analysis, costs_of_interrupts(total)) /
                   analysis_change(analysis, total) >
               0.5;
}

static bool append_culprits(struct buffer *out, const struct analysis *analysis,
                            struct culprits culprits, int columns)
{
    static const char between[] = " and ";
    columns -= (int)strlen(culprits.words) + (culprits.count - 1) * (int)strlen(between);
    if (columns < culprits.count * LEAST_NAME)
        return false;
    for (int i = 0; i < culprits.count; i++) {
        buffer_add(out, i ? between : culprits.words);
        size_t start = out->length;
        uint32_t name = calltree_at(&analysis->tree, culprits.list[i]->node)->label;
        if (analysis->selection.block_event && culprits.list[i]->own_name != ROOT_NAME)
            name = culprits.list[i]->own_name; /* and not operator new */
        shorten(out, frames_text(analysis_frames(analysis), name),
                MIN((columns + culprits.count - i - 1) / (culprits.count - i), LONGEST_NAME));
        columns -= text_width(span_from(buffer_span(out), start));
    }
    return true;
}

static void append_if_room(struct buffer *out, const char *text, int columns)
{
    buffer_add(out, text_width(span_of(text)) <= columns ? text : "");
}

static void append_explanation(struct buffer *out, const struct analysis *analysis,
                               const struct changes *changes, int columns)
{
    if (is_mostly_interrupts(analysis)) {
        append_if_room(out, "; mostly in interrupts", columns);
        return;
    }
    if (changes->count == 0) {
        append_if_room(out, "; no function stands out", columns);
        return;
    }
    for (int most = MOST_NAMED; most > 0; most--) {
        struct culprits culprits = find_culprits(analysis, changes, most);
        if (culprits.count == 0)
            append_if_room(out, "; spread over many functions", columns);
        if (culprits.count == 0 || append_culprits(out, analysis, culprits, columns))
            return;
    }
}

/* Runs in pairs */

static void append_name(struct buffer *out, const struct analysis *analysis, uint32_t name)
{
    shorten(out, frames_text(analysis_frames(analysis), name), LONGEST_NAME);
}

/* "; smooth +9% at fuse.cpp:104", or as much of it as fits. */
static void append_finding(struct buffer *out, const struct analysis *analysis,
                           const struct change *change, int columns)
{
    uint32_t name = calltree_at(&analysis->tree, change->node)->label;
    struct estimate estimate = noise_estimate_function(
        analysis, functions_find(&analysis->functions, name), change_measure(change));
    struct buffer text = {0};
    buffer_add(&text, estimate_has_moved(estimate) ? "; " : "; see ");
    append_name(&text, analysis, name);
    if (estimate_has_moved(estimate))
        buffer_printf(&text, " %s", estimate_change(estimate, true).text);
    size_t brief = text.length;
    if (change->own_name != ROOT_NAME && change->own_name != name) {
        buffer_add(&text, " under ");
        append_name(&text, analysis, change->own_name);
    }
    if (change->line.number)
        buffer_printf(&text, " at %.*s:%u",
                      SPAN_ARGS(span_basename(line_table_file(analysis->lines, change->line.file))),
                      change->line.number);
    text.length = text_width(buffer_span(&text)) <= columns ? text.length : brief;
    append_if_room(out, buffer_string(&text), columns);
    buffer_free(&text);
}

static bool overlap(struct estimate a, struct estimate b)
{
    return a.low <= b.high && b.low <= a.high;
}

static bool is_too_wide(struct estimate estimate)
{
    return isnan(estimate.margin) || estimate_bound(estimate) > WIDEST_SIMILAR;
}

static struct number bound_of(struct estimate estimate)
{
    return format_bound(fmax(estimate_bound(estimate), LEAST_SHARE));
}

static void append_usage(struct buffer *out, const struct analysis *analysis, bool has_changes)
{
    const struct estimate *usage = analysis->comparison->noise.usage;
    struct estimate cpu = usage[USAGE_CPU];
    struct estimate wall = usage[USAGE_WALL];
    if (estimate_has_moved(cpu)) {
        bool wall_differs = estimate_has_moved(wall) && !overlap(cpu, wall);
        /* For one that mostly waits, the CPU time is beside the point. */
        bool wall_leads =
            wall_differs && fabs(wall.after - wall.before) > fabs(cpu.after - cpu.before);
        estimate_append_claim(out, wall_leads ? wall : cpu,
                              usage_name(wall_leads ? USAGE_WALL : USAGE_CPU));
        if (wall_differs)
            buffer_printf(out, ", %s %s", usage_name(wall_leads ? USAGE_CPU : USAGE_WALL),
                          estimate_change(wall_leads ? cpu : wall, true).text);
    } else if (estimate_has_moved(wall)) {
        estimate_append_claim(out, wall, usage_name(USAGE_WALL));
        buffer_add(out, overlap(cpu, wall) ? " with no clear change in CPU time"
                                           : " with similar CPU time");
    } else if (is_too_wide(cpu)) {
        buffer_printf(out, "%s time looks %s",
                      has_changes ? "Unproven, but CPU"
                                  : "Too few or too uneven runs to tell, though CPU",
                      estimate_change(cpu, true).text);
    } else if (has_changes) {
        buffer_printf(out, "Similar CPU time, within %s", bound_of(cpu).text);
    } else if (is_too_wide(wall)) {
        buffer_printf(
            out, "No change above %s in CPU time; wall time is too uneven to tell, but looks %s",
            bound_of(cpu).text, estimate_change(wall, true).text);
    } else {
        buffer_printf(out, "No change above %s in CPU time, or %s in wall time", bound_of(cpu).text,
                      bound_of(wall).text);
    }
}

/* Whether the wall time moved, and the CPU time does not explain that. */
static bool is_in_waits(const struct noise *noise, bool has_changes)
{
    struct estimate cpu = noise->usage[USAGE_CPU];
    struct estimate wall = noise->usage[USAGE_WALL];
    if (!estimate_has_moved(wall))
        return false;
    if (!estimate_has_moved(cpu))
        return !has_changes || !overlap(cpu, wall);
    return fabs(cpu.after - cpu.before) < fabs(wall.after - wall.before) * LEAST_EXPLAINED;
}

static void append_pairs(struct buffer *out, const struct analysis *analysis,
                         const struct changes *changes, int columns)
{
    const struct noise *noise = &analysis->comparison->noise;
    struct buffer text = {0};
    append_usage(&text, analysis, changes->count > 0);
    int room = columns - text_width(buffer_span(&text));
    struct culprits culprits = {0};
    if (changes->count && !is_mostly_interrupts(analysis))
        culprits = find_culprits(analysis, changes, 1);
    if (is_in_waits(noise, changes->count > 0) && !analysis->selection.intervals)
        append_if_room(&text, "; --off-cpu shows the waits", room);
    else if (culprits.count)
        append_finding(&text, analysis, culprits.list[0], room);
    else if (noise_total_is_notable(analysis))
        append_explanation(&text, analysis, changes, room);
    buffer_append(out, buffer_span(&text));

    room = columns - text_width(buffer_span(&text));
    buffer_set(&text, SPAN("; "));
    if (estimate_has_moved(noise->usage[USAGE_MEMORY])) {
        estimate_append_claim(&text, noise->usage[USAGE_MEMORY], usage_name(USAGE_MEMORY));
        append_if_room(out, buffer_string(&text), room);
    }
    buffer_free(&text);
}

void headline_append_within(struct buffer *out, const struct analysis *analysis,
                            const struct changes *changes, int columns)
{
    size_t start = out->length;
    if (!analysis->comparison) {
        heap_words_append(out, analysis, columns);
        return;
    }
    if (summary_append_failure(out, &analysis->selection))
        return;
    if (analysis->comparison->noise.is_of_whole_runs) {
        append_pairs(out, analysis, changes, columns);
        return;
    }
    summary_append_result(out, analysis);
    double detectable = analysis->comparison->noise.detectable;
    if (!noise_total_is_notable(analysis) && !isnan(detectable) &&
        analysis->scale.normalization != NORMALIZE_TOTAL) {
        buffer_printf(out, changes->count ? ", within %s" : "; no change above %s",
                      format_bound(detectable).text);
        if (changes->count == 0)
            return;
    }
    append_explanation(out, analysis, changes,
                       columns - text_width(span_from(buffer_span(out), start)));
}

void headline_append(struct buffer *out, const struct analysis *analysis)
{
    struct changes changes = {0};
    if (analysis->comparison)
        changes_find(&changes, analysis);
    headline_append_within(out, analysis, &changes, REPORT_COLUMNS);
    ARRAY_FREE(changes);
}
