#include "layout/headline.h"

#include <math.h>

#include "base/text.h"
#include "layout/shorten.h"
#include "query/compare/noise.h"
#include "query/summary.h"

enum {
    MOST_NAMED = 2,
    LEAST_NAME = 10,
    LONGEST_NAME = 22,
    REPORT_COLUMNS = 120,
};

/* The part of the total's change that a function must explain to be named at all. */
#define LEAST_EXPLAINED 0.2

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

void headline_append_within(struct buffer *out, const struct analysis *analysis,
                            const struct changes *changes, int columns)
{
    size_t start = out->length;
    if (summary_append_failure(out, &analysis->selection))
        return;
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
    changes_find(&changes, analysis);
    headline_append_within(out, analysis, &changes, REPORT_COLUMNS);
    ARRAY_FREE(changes);
}
