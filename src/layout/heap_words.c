#include "layout/heap_words.h"

#include "base/text.h"
#include "layout/shorten.h"

enum {
    LEAST_NAME = 8,
    LONGEST_NAME = 32,
};

static void append_owner(struct buffer *out, const struct analysis *analysis,
                         struct heap_total total, int longest_name)
{
    if (total.name == ROOT_NAME || longest_name < LEAST_NAME)
        return;
    if (total.share > 0.5)
        buffer_add(out, ", mostly ");
    else
        buffer_printf(out, ", %s ", format_brief_share(total.share).text);
    shorten(out, frames_text(analysis_frames(analysis), total.name), longest_name);
}

static void append_sentence(struct buffer *out, const struct analysis *analysis, int longest_name)
{
    const struct heap_totals *heap = &analysis->heap;
    struct heap_total peak = heap->of[BLOCKS_AT_PEAK];
    struct heap_total kept = heap->lasting;
    buffer_printf(out, "Peak %s", format_amount(peak.amount, UNIT_BYTES).text);
    append_owner(out, analysis, peak, longest_name);
    if (kept.amount > 0)
        buffer_printf(out, "; %s ", format_amount(kept.amount, UNIT_BYTES).text);
    else
        buffer_printf(out, "; nothing %s",
                      analysis->selection.recording.heap.period > 1 ? "sampled was " : "");
    buffer_add(out, analysis->selection.timed ? "new and " : "");
    if (heap->least_age)
        buffer_printf(out, "held over %g s", (double)heap->least_age / 1e9);
    else
        buffer_add(out, kept.amount > 0 ? "never freed" : "left unfreed");
    append_owner(out, analysis, kept, longest_name);
}

void heap_words_append(struct buffer *out, const struct analysis *analysis, int columns)
{
    struct buffer text = {0};
    int longest_name = LONGEST_NAME;
    do {
        text.length = 0;
        append_sentence(&text, analysis, longest_name--);
    } while (text_width(buffer_span(&text)) > columns && longest_name > 0);
    size_t brief = text.length;
    uint64_t resident = analysis->selection.recording.heap.resident;
    if (resident && !analysis->selection.timed)
        buffer_printf(&text, "; resident %s", format_amount((double)resident, UNIT_BYTES).text);
    text.length = text_width(buffer_span(&text)) <= columns ? text.length : brief;
    buffer_append(out, buffer_span(&text));
    buffer_free(&text);
}
