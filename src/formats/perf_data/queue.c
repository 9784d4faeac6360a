#include "formats/perf_data/queue.h"

#include <unistd.h>

/* Past either, a record that can be read again is not kept. */
#define LARGE_RECORD 4096U
#define ROOMY_BYTES ((size_t)16 * 1024 * 1024)
/* Past this, the older half is released, in the hope that nothing older is still to come. */
#define MOST_BYTES ((size_t)48 * 1024 * 1024)

/* In place of the file of an entry whose bytes start with a struct kept_gap. */
#define WITH_GAP UINT16_MAX

/* Precedes the bytes of a record that is kept without its gap. */
struct kept_gap {
    uint64_t offset; /* in the file */
    int fd;
    uint16_t at;     /* in the record */
    uint16_t filled; /* the part that holds stack */
};

static bool is_kept(struct queued entry)
{
    return entry.file == 0 || entry.file == WITH_GAP;
}

static size_t end_of_run(const struct queued_list *list, size_t at)
{
    while (++at < list->count && list->items[at].time >= list->items[at - 1].time)
        continue;
    return MIN(at, list->count);
}

/* Merges neighbouring runs in pairs. Returns how many runs there are then. */
static size_t merge_runs(struct queued_list *to, const struct queued_list *from)
{
    size_t runs = 0;
    for (to->count = 0; to->count < from->count; runs++) {
        size_t left = to->count;
        size_t middle = end_of_run(from, left);
        size_t end = end_of_run(from, middle);
        for (size_t right = middle; to->count < end;) {
            bool from_left = right == end ||
                             (left < middle && from->items[left].time <= from->items[right].time);
            to->items[to->count++] = from->items[from_left ? left++ : right++];
        }
    }
    return runs;
}

/* Keeps equal times in their order, and gains from each CPU's records being sorted already. */
static void sort(struct record_queue *queue)
{
    for (bool sorted = end_of_run(&queue->entries, 0) == queue->entries.count; !sorted;) {
        struct queued_list merged = queue->spare_entries;
        ARRAY_RESERVE(merged, queue->entries.count);
        sorted = merge_runs(&merged, &queue->entries) == 1;
        queue->spare_entries = queue->entries;
        queue->entries = merged;
    }
}

/* Drops the records that have been taken. */
static void compact(struct record_queue *queue)
{
    struct buffer kept = queue->spare_bytes;
    size_t count = 0;
    kept.length = 0;
    for (size_t i = queue->due; i < queue->entries.count; i++) {
        struct queued entry = queue->entries.items[i];
        if (is_kept(entry)) {
            struct span bytes = {queue->bytes.data + entry.place, entry.size};
            entry.place = kept.length;
            buffer_append(&kept, bytes);
        }
        queue->entries.items[count++] = entry;
    }
    queue->spare_bytes = queue->bytes;
    queue->bytes = kept;
    queue->entries.count = count;
    queue->next = queue->due = 0;
}

void queue_release_until(struct record_queue *queue, uint64_t time)
{
    if (queue->due && !queue_has_due(queue))
        compact(queue);
    sort(queue);
    while (queue->due < queue->entries.count && queue->entries.items[queue->due].time <= time)
        queue->due++;
}

/* Keeps a sample whose gap holds some of its stack. */
static void keep_around_gap(struct buffer *out, const struct perf_record *record, size_t filled)
{
    const struct file_gap *gap = record->gap;
    struct kept_gap kept = {gap->offset, gap->fd, (uint16_t)(gap->start - record->bytes.data),
                            (uint16_t)filled};
    buffer_append(out, (struct span){(const char *)&kept, sizeof kept});
    buffer_append(out, span_head(record->bytes, kept.at));
    buffer_append(out, span_from(record->bytes, kept.at + gap->size));
}

/* Gives the record its full length again. */
static struct span restore_around_gap(struct record_queue *queue, struct span bytes)
{
    struct kept_gap kept;
    struct perf_record_header header;
    memcpy(&kept, bytes.data, sizeof kept);
    bytes = span_from(bytes, sizeof kept);
    memcpy(&header, bytes.data, sizeof header);
    struct span tail = span_from(bytes, kept.at);
    queue->spare_bytes.length = 0;
    char *room = buffer_reserve(&queue->spare_bytes, header.size);
    memcpy(room, bytes.data, kept.at);
    memcpy(room + header.size - tail.length, tail.data, tail.length);
    queue->gap = (struct file_gap){
        .start = room + kept.at, .size = kept.filled, .offset = kept.offset, .fd = kept.fd};
    return (struct span){room, header.size};
}

static void keep(struct record_queue *queue, const struct perf_record *record,
                 const struct perf_sample *sample, struct queued *entry)
{
    entry->place = queue->bytes.length;
    const char *stack_end =
        sample && record->gap ? sample->stack.data + sample->stack.length : NULL;
    entry->file = stack_end && stack_end > record->gap->start ? WITH_GAP : 0;
    if (entry->file == WITH_GAP)
        keep_around_gap(&queue->bytes, record, (size_t)(stack_end - record->gap->start));
    else if (sample)
        perf_sample_append_trimmed(&queue->bytes, record, sample);
    else
        buffer_append(&queue->bytes, record->bytes);
    entry->size = (uint16_t)(queue->bytes.length - entry->place);
}

void queue_add(struct record_queue *queue, const struct perf_record *record,
               const struct perf_sample *sample, struct queued entry)
{
    if (queue->due)
        compact(queue);
    size_t size = record->header.size - (record->gap ? record->gap->size : 0);
    if (entry.file && !record->was_compressed &&
        (size > LARGE_RECORD || queue->bytes.length > ROOMY_BYTES)) {
        entry.place = record->offset;
        entry.size = record->header.size;
    } else {
        keep(queue, record, sample, &entry);
    }
    ARRAY_PUSH(queue->entries, entry);
    queue->added++;
    queue->newest = MAX(queue->newest, entry.time);
    if (queue->bytes.length > MOST_BYTES) {
        sort(queue);
        queue->due = (queue->entries.count + 1) / 2;
    }
}

void queue_end_round(struct record_queue *queue)
{
    queue_release_until(queue, queue->newest_before);
    queue->newest_before = queue->newest;
}

void queue_release_all(struct record_queue *queue)
{
    queue_release_until(queue, UINT64_MAX);
}

bool queue_take(struct record_queue *queue, struct perf_record *record, uint32_t *tag)
{
    struct queued entry = queue->entries.items[queue->next++];
    *record = (struct perf_record){.offset = is_kept(entry) ? 0 : entry.place};
    *tag = entry.tag;
    if (!is_kept(entry)) {
        queue->spare_bytes.length = 0;
        char *room = buffer_reserve(&queue->spare_bytes, entry.size);
        if (pread(queue->files.items[entry.file - 1], room, entry.size, (off_t)entry.place) !=
            entry.size)
            return false;
        record->bytes = (struct span){room, entry.size};
    } else {
        record->bytes = (struct span){queue->bytes.data + entry.place, entry.size};
    }
    if (entry.file == WITH_GAP) {
        record->bytes = restore_around_gap(queue, record->bytes);
        record->gap = &queue->gap;
    }
    memcpy(&record->header, record->bytes.data, sizeof record->header);
    return true;
}

void queue_free(struct record_queue *queue)
{
    ARRAY_FREE(queue->entries);
    ARRAY_FREE(queue->spare_entries);
    ARRAY_FREE(queue->files);
    buffer_free(&queue->bytes);
    buffer_free(&queue->spare_bytes);
}
