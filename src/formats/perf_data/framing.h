/* Cuts the bytes of a recording into records, and decompresses those that hold others. */
#ifndef NCFLAME_FORMATS_PERF_DATA_FRAMING_H
#define NCFLAME_FORMATS_PERF_DATA_FRAMING_H

#include "base/error.h"
#include "formats/perf_data/layout.h"

struct record_run {
    struct buffer bytes;
    size_t used;
    uint64_t to_skip; /* of a payload that follows its record */
};

/* All zeros is the start of the records, at offset 0. */
struct framing {
    struct record_run outer; /* the owner appends to its bytes, after framing_make_room() */
    uint64_t offset;         /* of its first unused byte */
    struct file_gap gap;     /* in the record that is not complete yet; `start` is not set */
    struct file_gap taken_gap;
    /* All compressed records form one stream, and those inside may straddle them. */
    void *decompressor;
    struct span compressed;
    bool may_have_output;
    struct record_run inner;
};

enum framing_result {
    FRAMING_RECORD,
    FRAMING_NEEDS_MORE,
    FRAMING_DAMAGED,
};

/* The record lasts until the next call. That of tracing data has its payload among its bytes. */
enum framing_result framing_next(struct framing *framing, struct perf_record *record,
                                 struct error *error);

/* Drops the bytes that are used. Only after FRAMING_NEEDS_MORE. */
void framing_make_room(struct framing *framing);

/* The start of the next record, after FRAMING_NEEDS_MORE. False if even its header is missing. */
bool framing_peek(const struct framing *framing, struct perf_record *record);

/* Takes the next `size` bytes of that record as given, though they stay in the file `fd`. */
void framing_leave_gap(struct framing *framing, int fd, size_t size);

/* Whether the bytes so far end in the middle of a record. */
bool framing_is_partial(const struct framing *framing);

/* How many bytes follow a record that its size does not count. */
uint64_t record_payload_size(const struct perf_record *record);

void framing_free(struct framing *framing);

#endif
