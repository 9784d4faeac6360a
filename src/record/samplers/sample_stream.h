/* Writes the perf.data stream of ncflame's own samplers, without ever waiting for its reader. */
#ifndef NCFLAME_RECORD_SAMPLERS_SAMPLE_STREAM_H
#define NCFLAME_RECORD_SAMPLERS_SAMPLE_STREAM_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "base/memory.h"
#include "formats/perf_data/records.h"
#include "model/recording.h"

/* All events have these, so that any record's own can be told from its end. */
#define COMMON_FIELDS \
    (FIELD_IDENTIFIER | FIELD_IP | FIELD_TID | FIELD_TIME | FIELD_CPU | FIELD_CALLCHAIN)

struct stream_event {
    struct perf_event_attr attributes;
    const char *name;
};

/* The path by which a reader can open a mapped memfd. */
struct path_alias {
    uint64_t inode;
    const char *path;
};

/* Set the descriptor, which must not block, and zero the rest. An event's id is its index plus one.
 */
struct sample_stream {
    int fd;
    ARRAY(struct stream_event) events;
    struct path_alias alias;
    struct buffer bytes;
    size_t sent;
    bool has_news; /* since the last round */
    bool had_news; /* in that round */
    bool is_broken;
    bool is_full;        /* the pipe took less than was sent */
    bool awaits_records; /* that are older than some that were added, so no round may end */
};

struct thread_id {
    pid_t pid;
    pid_t tid;
};

/* A sample that the kernel did not take. */
struct made_sample {
    size_t event;
    struct thread_id thread;
    int64_t time;
    uint64_t period;
    uint64_t ip;
    uint64_t address;
    struct span registers; /* those that its event asks for; or none */
    struct span stack;
    const struct span *python; /* see MISC_PYTHON_CHAIN; or NULL */
    uint64_t mark;             /* MARK_UNSAMPLED or MARK_STOPPED, in place of a stack; or 0 */
};

/* With the common fields, and the clock that all of a recording has. */
struct perf_event_attr stream_attributes(uint32_t type, uint64_t config);

/* Returns its index. */
size_t stream_add_event(struct sample_stream *stream, const char *name,
                        struct perf_event_attr attributes);

/* The header, the events and the machine. */
void stream_begin(struct sample_stream *stream);

/* A record whose body is in parts, padded to whole words. One of the kernel's types needs `who`. */
void stream_add(struct sample_stream *stream, struct perf_record_header header,
                const struct span *parts, size_t count, const struct thread_id *who, int64_t time);

void stream_add_sample(struct sample_stream *stream, struct made_sample sample);

/* Of a record that has the fields of this event. */
bool stream_read_sample(const struct sample_stream *stream, size_t event,
                        const struct perf_record *record, struct perf_sample *sample);

/* Adds one that the kernel took, as of this event. `python` may be NULL. */
void stream_add_taken(struct sample_stream *stream, const struct perf_record *record,
                      struct perf_sample sample, size_t event, const struct span *python);

void stream_add_facts(struct sample_stream *stream, const struct recording *facts);

/* Call it when all that happened so far has been added. Then it sends what the pipe takes. */
void stream_end_round(struct sample_stream *stream);

/* Sends all, however long that takes. */
void stream_finish(struct sample_stream *stream);

/* A record of the kernel's that is no sample ends with its thread, time, CPU and id. */
static inline struct thread_id stream_thread_of(const struct perf_record *record)
{
    uint64_t both = word_at(record->bytes, word_count(record->bytes) - 4);
    struct thread_id id;
    memcpy(&id, &both, sizeof id);
    return id;
}

static inline int64_t stream_time_of(const struct perf_record *record)
{
    return (int64_t)word_at(record->bytes, word_count(record->bytes) - 3);
}

static inline size_t stream_backlog(const struct sample_stream *stream)
{
    return stream->bytes.length - stream->sent;
}

#define BYTES_OF(object) ((struct span){(const char *)&(object), sizeof(object)})

#endif
