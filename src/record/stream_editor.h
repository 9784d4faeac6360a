/*
 * Improves the stream that `perf record` writes to a pipe, and leaves it readable by perf. It drops
 * the unused room in samples, and adds the build ids that perf gives only to files.
 */
#ifndef NCFLAME_RECORD_STREAM_EDITOR_H
#define NCFLAME_RECORD_STREAM_EDITOR_H

#include "base/strings.h"
#include "formats/perf_data/events.h"
#include "symbols/file_copies.h"

/* The file that a path's last build id is of. */
struct noted_file {
    uint64_t inode;
    uint64_t generation;
    int64_t modified;
    struct build_id id;
};

/* All zeros at the start of a stream, but for `copies`. */
struct stream_editor {
    struct file_copies *copies; /* gets the user's programs as they are mapped */
    bool started;
    int64_t start_ms; /* when it did */
    uint64_t to_pass; /* bytes that are no records */
    struct perf_events events;
    struct strings paths;
    ARRAY(struct noted_file) files; /* by path */
};

/* Appends what becomes of the whole records at the start of `bytes`, and returns their length. */
size_t stream_editor_run(struct stream_editor *editor, struct span bytes, struct buffer *out);

/* After a whole last record: appends the times of the start and the end, if waits need them. */
void stream_editor_end(const struct stream_editor *editor, struct buffer *out);

void stream_editor_free(struct stream_editor *editor);

#endif
