#include "record/python/threads.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

void python_threads_init(struct python_threads *self, struct sampling *sampling)
{
    *self = (struct python_threads){.sampling = sampling};
    self->tasks = PID_TABLE(struct python_task);
    interpreters_init(&self->interpreters, sampling);
}

struct python_task *python_threads_find(struct python_threads *self, struct thread_id id)
{
    if (!interpreters_find(&self->interpreters, id.pid))
        return NULL;
    struct python_task *task = pid_table_add(&self->tasks, id.tid);
    task->pid = id.pid;
    return task;
}

void python_threads_remove(struct python_threads *self, pid_t tid)
{
    struct python_task *task = pid_table_find(&self->tasks, tid);
    if (!task)
        return;
    for (size_t i = 0; i < task->events.count; i++)
        close(task->events.items[i]);
    ARRAY_FREE(task->events);
    buffer_free(&task->stop.calls);
    pid_table_remove(&self->tasks, tid);
}

void python_threads_remove_ended(struct python_threads *self)
{
    for (size_t i = pid_table_count(&self->tasks); i-- > 0;) {
        pid_t tid = ((const struct python_task *)pid_table_at(&self->tasks, i))->tid;
        if (kill(tid, 0) != 0 && errno == ESRCH)
            python_threads_remove(self, tid);
    }
}

void python_threads_remove_all(struct python_threads *self)
{
    for (size_t i = pid_table_count(&self->tasks); i-- > 0;)
        python_threads_remove(self, ((struct python_task *)pid_table_at(&self->tasks, i))->tid);
}

void python_threads_follow(struct python_threads *self, const struct perf_record *record)
{
    uint32_t type = record->header.type;
    struct thread_id id = stream_thread_of(record);
    if (type == RECORD_LOST)
        self->last_loss = MAX(self->last_loss, stream_time_of(record));
    if (type == RECORD_EXIT)
        python_threads_remove(self, id.tid);
    if ((type != RECORD_SWITCH && type != RECORD_SWITCH_CPU_WIDE) ||
        record->header.misc & MISC_SWITCH_OUT)
        return;
    struct python_task *task = python_threads_find(self, id);
    if (task)
        task->switched_in = MAX(task->switched_in, stream_time_of(record));
}

const struct span *python_threads_read_calls(struct python_threads *self, struct thread_id id)
{
    struct python_task *task = python_threads_find(self, id);
    return task ? interpreters_read_calls(&self->interpreters, id, &task->thread) : NULL;
}

/* Held records */

void held_records_add(struct held_records *list, const struct perf_record *record,
                      const struct perf_sample *sample, size_t event)
{
    ARRAY_PUSH(*list, (struct held_record){.id = {sample->pid, sample->tid},
                                           .event = event,
                                           .time = (int64_t)sample->time});
    perf_sample_append_trimmed(&ARRAY_LAST(*list).bytes, record, sample);
}

struct perf_sample held_record_read(const struct held_record *held,
                                    const struct sample_stream *stream, struct perf_record *record)
{
    struct perf_sample sample;
    *record = (struct perf_record){.bytes = buffer_span(&held->bytes)};
    memcpy(&record->header, record->bytes.data, sizeof record->header);
    stream_read_sample(stream, held->event, record, &sample);
    return sample;
}

void held_record_release(struct held_record *held, struct sample_stream *stream,
                         const struct span *calls)
{
    struct perf_record record;
    struct perf_sample sample = held_record_read(held, stream, &record);
    stream_add_taken(stream, &record, sample, held->event, calls);
    buffer_free(&held->bytes);
    buffer_free(&held->calls);
}

static bool has_run_since(const struct python_threads *self, const struct held_record *wait)
{
    const struct python_task *task = pid_table_find(&self->tasks, wait->id.tid);
    return !task || MAX(task->switched_in, self->last_loss) > wait->time;
}

void python_threads_read_waits(struct python_threads *self)
{
    for (size_t i = 0; i < self->waits.count; i++) {
        struct held_record *wait = &self->waits.items[i];
        const struct span *calls =
            has_run_since(self, wait) ? NULL : python_threads_read_calls(self, wait->id);
        wait->has_calls = calls != NULL;
        if (calls)
            buffer_set(&wait->calls, *calls);
    }
    self->waits_read = self->waits.count;
}

void python_threads_release_waits(struct python_threads *self)
{
    for (size_t i = 0; i < self->waits_read; i++) {
        struct held_record *wait = &self->waits.items[i];
        struct span calls = buffer_span(&wait->calls);
        held_record_release(wait, &self->sampling->stream,
                            wait->has_calls && !has_run_since(self, wait) ? &calls : NULL);
    }
    self->waits.count -= self->waits_read;
    memmove(self->waits.items, self->waits.items + self->waits_read,
            self->waits.count * sizeof *self->waits.items);
}
