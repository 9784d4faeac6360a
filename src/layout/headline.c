#include "layout/headline.h"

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

struct culprits {
    const char *words;
    const struct change *list[MOST_NAMED];
    int count;
};

/* The first changes that make up most of the total's; otherwise the first of all. */
static struct culprits find_culprits(const struct analysis *analysis, const struct changes *changes)
{
    struct costs total = costs_without_interrupts(analysis_total(analysis));
    struct culprits culprits = {.words = "; mostly "};
    double part = 0;
    bool moved = noise_is_notable(analysis, total, analysis->comparison->noise.total);
    for (size_t i = 0; moved && i < changes->count && culprits.count < MOST_NAMED; i++) {
        double own = changes->items[i].share / analysis_change(analysis, total);
        if (own <= 0)
            continue;
        culprits.list[culprits.count++] = &changes->items[i];
        part += own;
        if (part > 0.5)
            return culprits;
    }
    return (struct culprits){"; see ", {changes->items}, 1};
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

void headline_append_within(struct buffer *out, const struct analysis *analysis,
                            const struct changes *changes, int columns)
{
    static const char nothing[] = "; no function stands out";
    size_t start = out->length;
    summary_append_result(out, analysis);
    columns -= text_width(span_from(buffer_span(out), start));
    if (changes->count == 0)
        buffer_add(out, columns >= (int)strlen(nothing) ? nothing : "");
    else if (!append_culprits(out, analysis, find_culprits(analysis, changes), columns))
        append_culprits(out, analysis, (struct culprits){"; see ", {changes->items}, 1}, columns);
}

void headline_append(struct buffer *out, const struct analysis *analysis)
{
    struct changes changes = {0};
    changes_find(&changes, analysis);
    headline_append_within(out, analysis, &changes, REPORT_COLUMNS);
    ARRAY_FREE(changes);
}
