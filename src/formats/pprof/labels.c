#include "formats/pprof/labels.h"

#include "formats/pprof/schema.h"

enum meaning {
    MEANS_NOTHING,
    MEANS_TIME,
    MEANS_PID,
    MEANS_TID,
    MEANS_THREAD,
    MEANS_PROCESS,
    MEANS_CPU,
    MEANS_STATE,
};

static enum meaning meaning_of(struct span key)
{
    static const struct {
        const char *key;
        enum meaning meaning;
    } known[] = {
        {KEY_TIME, MEANS_TIME},
        {KEY_PID, MEANS_PID},
        {KEY_TID, MEANS_TID},
        {KEY_THREAD, MEANS_THREAD},
        {KEY_CPU, MEANS_CPU},
        {KEY_STATE, MEANS_STATE},
        /* Other producers' names. */
        {"end_timestamp_ns", MEANS_TIME},
        {"process_id", MEANS_PID},
        {"thread id", MEANS_TID},
        {"thread_id", MEANS_TID},
        {"thread", MEANS_THREAD},
        {"thread name", MEANS_THREAD},
        {"thread_name", MEANS_THREAD},
        {"comm", MEANS_PROCESS},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (span_is(key, known[i].key))
            return known[i].meaning;
    }
    return MEANS_NOTHING;
}

static enum run_state state_named(struct span name)
{
    enum run_state state = RUN_STATES - 1;
    while (state != STATE_NONE && !span_is(name, run_state_name(state)))
        state--;
    return state;
}

void pprof_labels_add(struct pprof_labels *labels, struct span key, struct span text,
                      int64_t number)
{
    enum meaning meaning = meaning_of(key);
    /* Some producers write ids as text. */
    int64_t id = text.length ? thread_parse_id(text) : number;
    if (meaning == MEANS_TIME && !text.length)
        labels->time = number;
    else if (meaning == MEANS_PID)
        labels->pid = id;
    else if (meaning == MEANS_TID)
        labels->tid = id;
    else if (meaning == MEANS_THREAD)
        labels->thread = text;
    else if (meaning == MEANS_PROCESS)
        labels->process = text;
    else if (meaning == MEANS_CPU && id >= 0 && id < NO_CPU)
        labels->cpu = (uint16_t)id;
    else if (meaning == MEANS_STATE)
        labels->state = state_named(text);
    labels->is_waker |= meaning == MEANS_STATE && span_is(text, STATE_OF_WAKER);
    labels->has_thread |= meaning == MEANS_THREAD || labels->process.length ||
                          labels->pid != NO_PID || labels->tid != NO_PID;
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
