/* Reads a recording, and a stream once more as `ncflame record` would have edited it. */
#include "formats/perf_data/layout.h"
#include "record/stream_editor.h"
#include "targets.h"

static struct buffer edit_in_blocks(struct span bytes, size_t block)
{
    struct file_copies copies = NO_FILE_COPIES;
    struct stream_editor editor = {.copies = &copies};
    struct buffer out = {0};
    size_t used = 0;
    for (size_t end = 0; end < bytes.length;) {
        end = MIN(end + block, bytes.length);
        used += stream_editor_run(&editor, span_from(span_head(bytes, end), used), &out);
    }
    buffer_append(&out, span_from(bytes, used));
    stream_editor_free(&editor);
    file_copies_free(&copies);
    return out;
}

void fuzz_perf_data(struct span bytes, uint32_t dice)
{
    if (word_count(bytes) < 2 || word_at(bytes, 0) != PERF_MAGIC)
        return;
    uint64_t samples = fuzz_reader(bytes, dice);
    struct buffer whole = edit_in_blocks(bytes, bytes.length);
    struct buffer pieces = edit_in_blocks(bytes, 1 + dice % 256);
    require(span_equal(buffer_span(&whole), buffer_span(&pieces)),
            "editing does not depend on how the bytes arrive");
    if (!span_equal(buffer_span(&whole), bytes)) {
        require(word_at(bytes, 1) == PERF_STREAM_HEADER_SIZE, "only streams are edited");
        require(fuzz_reader(buffer_span(&whole), dice) == samples, "editing keeps the samples");
    }
    buffer_free(&whole);
    buffer_free(&pieces);
}
