/* Puts records in the order of their times. perf writes them CPU by CPU. */
#ifndef NCFLAME_FORMATS_PERF_DATA_QUEUE_H
#define NCFLAME_FORMATS_PERF_DATA_QUEUE_H

#include "base/memory.h"
#include "formats/perf_data/records.h"

struct queued {
    uint64_t time;
    uint64_t place; /* in the queue's bytes, or in a file */
    uint32_t tag;   /* the owner's */
    uint16_t size;
    uint16_t
        file; /* counted from 1; or 0, or the queue's own mark, if it is in the queue's bytes */
};

struct queued_list {
    struct queued *items;
    size_t count;
    size_t capacity;
};

/* All zeros is the empty queue. */
struct record_queue {
    struct queued_list entries;
    struct queued_list spare_entries;
    struct buffer bytes;
    struct buffer spare_bytes;
    ARRAY(int) files;    /* from which records can be read again; borrowed */
    struct file_gap gap; /* of the record that was taken last */
    size_t next;         /* the entries from here up to `due` have been released */
    size_t due;
    uint64_t added; /* entries, ever */
    uint64_t newest;
    uint64_t newest_before; /* at the end of the last round */
};

/*
 * Only while nothing is due. `entry` has the time, the tag, and the file where the record can be
 * read again. `sample` is the record as read, or NULL for another type.
 */
void queue_add(struct record_queue *queue, const struct perf_record *record,
               const struct perf_sample *sample, struct queued entry);

/* perf has emptied each buffer once more, so all that is older than the round before has come. */
void queue_end_round(struct record_queue *queue);

void queue_release_until(struct record_queue *queue, uint64_t time);
void queue_release_all(struct record_queue *queue);

static inline bool queue_has_due(const struct record_queue *queue)
{
    return queue->next < queue->due;
}

/* Takes the next record that is due; it lasts until the next call. False if it cannot be read. */
bool queue_take(struct record_queue *queue, struct perf_record *record, uint32_t *tag);

void queue_free(struct record_queue *queue);

#endif
