#include "formats/pprof/labels.h"

#include "formats/pprof/schema.h"

enum label_kind {
    LABEL_OTHER,
    LABEL_TIME,
    LABEL_PID,
    LABEL_TID,
    LABEL_THREAD,
    LABEL_PROCESS,
    LABEL_CPU,
    LABEL_STATE,
    LABEL_RUN_QUEUE,
};

static enum label_kind kind_of_key(struct span key)
{
    static const struct {
        const char *key;
        enum label_kind kind;
    } known[] = {
        {KEY_TIME, LABEL_TIME},
        {KEY_PID, LABEL_PID},
        {KEY_TID, LABEL_TID},
        {KEY_THREAD, LABEL_THREAD},
        {KEY_CPU, LABEL_CPU},
        {KEY_STATE, LABEL_STATE},
        {KEY_RUN_QUEUE, LABEL_RUN_QUEUE},
        /* Other producers' names. */
        {"end_timestamp_ns", LABEL_TIME},
        {"process_id", LABEL_PID},
        {"thread id", LABEL_TID},
        {"thread_id", LABEL_TID},
        {"thread", LABEL_THREAD},
        {"thread name", LABEL_THREAD},
        {"thread_name", LABEL_THREAD},
        {"comm", LABEL_PROCESS},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (span_is(key, known[i].key))
            return known[i].kind;
    }
    return LABEL_OTHER;
}

static enum run_state state_named(struct span name)
{
    enum run_state state = RUN_STATES - 1;
    while (state != STATE_NONE && !span_is(name, run_state_name(state)))
        state--;
    return state;
}

static void add_to_block(struct pprof_labels *labels, struct span key, int64_t number)
{
    if (span_is(key, KEY_BLOCK_BYTES))
        labels->block_bytes = number;
    if (span_is(key, KEY_BLOCK_OBJECTS))
        labels->block.objects = (uint32_t)MIN(number, INT32_MAX);
    if (span_is(key, KEY_FREED) || span_is(key, KEY_ABANDONED))
        labels->block.end = MIN(number, LATEST_TIME);
    labels->block.is_abandoned |= span_is(key, KEY_ABANDONED);
}

void pprof_labels_add(struct pprof_labels *labels, struct span key, struct span text,
                      int64_t number)
{
    enum label_kind kind = kind_of_key(key);
    /* Some producers write ids as text. */
    int64_t id = text.length ? thread_parse_id(text) : number;
    if (kind == LABEL_TIME && !text.length)
        labels->time = number;
    else if (kind == LABEL_PID)
        labels->pid = id;
    else if (kind == LABEL_TID)
        labels->tid = id;
    else if (kind == LABEL_THREAD)
        labels->thread = text;
    else if (kind == LABEL_PROCESS)
        labels->process = text;
    else if (kind == LABEL_CPU && id >= 0 && id < NO_CPU)
        labels->cpu = (uint16_t)id;
    else if (kind == LABEL_STATE)
        labels->state = state_named(text);
    else if (kind == LABEL_RUN_QUEUE && !text.length && number >= 0 && number <= LATEST_TIME)
        labels->run_queue = number;
    else if (kind == LABEL_OTHER && number >= 0)
        add_to_block(labels, key, number);
    labels->is_waker |= kind == LABEL_STATE && span_is(text, STATE_OF_WAKER);
    labels->has_thread |= kind == LABEL_THREAD || labels->process.length || labels->pid != NO_PID ||
                          labels->tid != NO_PID;
}

struct sample pprof_labels_sample(const struct pprof_labels *labels, struct reader_context *context)
{
    enum {
        LONGEST_NAME = 1024 /* it is copied for each sample */
    };
    struct sample sample = {.time = labels->time, .thread = NO_ID, .cpu = labels->cpu};
    struct span name = labels->thread.length ? labels->thread : labels->process;
    if (labels->has_thread)
        sample.thread =
            reader_thread(context, span_head(name, LONGEST_NAME), labels->pid, labels->tid);
    return sample;
}
