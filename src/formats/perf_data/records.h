/* The fields of samples and mappings. Spans point into the record. */
#ifndef NCFLAME_FORMATS_PERF_DATA_RECORDS_H
#define NCFLAME_FORMATS_PERF_DATA_RECORDS_H

#include "formats/perf_data/events.h"
#include "symbols/build_id.h"

#define NO_TASK (-1)

struct perf_sample {
    uint64_t ip;
    int32_t pid; /* or NO_TASK */
    int32_t tid;
    uint64_t time;
    uint64_t address;
    uint32_t cpu; /* or UINT32_MAX */
    uint64_t period;
    struct span counters; /* each starts with its value */
    size_t counter_size;
    size_t counter_id; /* which of its words holds the id */
    struct span chain;
    struct span raw;        /* the fields of a tracepoint */
    struct span user_state; /* the fields that hold the next four */
    uint64_t register_abi;
    struct span registers;
    struct span stack; /* the part of its room that was filled */
    size_t stack_room;
    struct file_gap *gap; /* its record's, which the caller of perf_sample_read() sets */
};

struct perf_mapping {
    int32_t pid;
    uint64_t start;
    uint64_t size;
    uint64_t offset;
    uint64_t inode;
    uint64_t generation; /* 0 if it is not known */
    uint64_t time;       /* 0 if it was there before the recording */
    struct build_id id;
    struct span path;
    bool is_code;
    bool in_kernel;
    bool is_injected; /* `perf inject --jit` made its file afterwards */
};

/* Sets up the reading of a record's body. A fault goes to `error`. */
struct wire record_body(struct wire_file *file, const struct perf_record *record,
                        struct error *error);

bool perf_sample_read(struct perf_sample *sample, const struct perf_attributes *attributes,
                      struct wire body);

/* Where the room for the stack ends in a record of which `head` is the start; 0 if it is not in it.
 */
size_t perf_sample_stack_end(const struct perf_attributes *attributes, struct wire head);

/* The part of a chain before the marker of the user's. */
struct span chain_kernel_part(struct span chain);

/* Appends a sample's record without the unused room for its stack, which is mostly most of it. */
void perf_sample_append_trimmed(struct buffer *out, const struct perf_record *record,
                                const struct perf_sample *sample);

bool perf_mapping_read(struct perf_mapping *mapping, const struct perf_events *events,
                       const struct perf_record *record, struct wire body);

/* Appends the record that gives the build id of a file. perf passes over one of MODE_UNKNOWN. */
void perf_append_build_id(struct buffer *out, struct span path, struct build_id id, unsigned mode);

#endif
