#include "formats/perf_data/delivery.h"

#include "base/number.h"
#include "formats/title.h"

/* A thread that stays in the kernel never gets its user parts. */
#define MOST_DEFERRED 4096U

/* Which event has the first sample is chance, and must not decide which is shown. */
static void prefer_first_listed(struct session *session)
{
    const struct perf_event *first = NULL;
    for (size_t i = 0; i < session->events.list.count && !session->waits.is_own; i++) {
        const struct perf_event *event = &session->events.list.items[i];
        if (!event->has_series)
            continue;
        first = first ? first : event;
        reader_series_at(session->context, event->series)->preferred =
            event->series == first->series;
    }
}

static bool add_sample(struct session *session, struct perf_event *event, struct sample sample)
{
    if (!event->has_series) {
        if (!reader_series(session->context, perf_event_type(event), &event->series))
            return false;
        event->has_series = true;
        prefer_first_listed(session);
    }
    sample.series = event->series;
    return reader_add(session->context, sample);
}

/* One record stands for each member of a group whose counter has moved. */
static bool add_counters(struct session *session, const struct perf_sample *record,
                         const struct perf_attributes *attributes, struct sample sample)
{
    uint32_t thread = attributes->flags & FLAG_INHERIT ? (uint32_t)record->tid : 0;
    for (struct span rest = record->counters; rest.length;
         rest = span_from(rest, record->counter_size)) {
        uint64_t id = word_at(rest, record->counter_id);
        struct perf_event *event = perf_events_find(&session->events, id);
        uint32_t index = id_map_get(&session->counter_index, thread, id);
        if (index == NO_ID) {
            index = (uint32_t)session->counters.count;
            id_map_set(&session->counter_index, thread, id, index);
            ARRAY_PUSH(session->counters, 0);
        }
        uint64_t before = session->counters.items[index];
        session->counters.items[index] = word_at(rest, 0);
        /* One that has gone back belongs to a new thread with an old id. */
        sample.weight = word_at(rest, 0) - (word_at(rest, 0) >= before ? before : 0);
        if (event && sample.weight && !add_sample(session, event, sample))
            return false;
    }
    return true;
}

static bool tracks_waits(const struct session *session)
{
    return session->waits.has_switches && session->waits.has_stacks;
}

static struct thread_event thread_event_of(struct session *session, struct task *task,
                                           uint64_t time, uint32_t cpu)
{
    stack_name_task(&session->stacks, task);
    return (struct thread_event){task->tid, task->thread, task->root, (int64_t)time,
                                 (uint16_t)MIN(cpu, NO_CPU)};
}

static bool tell_waits_of_sample(struct session *session, const struct perf_event *event,
                                 struct stack_source source, uint32_t stack)
{
    int32_t woken = 0;
    struct span field = span_from(source.sample->raw, (size_t)session->features.woken_offset);
    if (session->features.woken_offset && field.length >= sizeof woken)
        memcpy(&woken, field.data, sizeof woken);
    return waits_sample(
        &session->waits,
        thread_event_of(session, source.task, source.sample->time, source.sample->cpu),
        stack_is_of_stop(&source) ? WAIT_ROLE_STOP : event->role, stack, woken);
}

/* For a switch, a name or an exit. The last two start with their thread. */
static bool tell_waits(struct session *session, const struct perf_record *record, struct wire body)
{
    struct perf_trailer who = perf_event_trailer(perf_events_of(&session->events, record), record);
    uint32_t type = record->header.type;
    if (type == RECORD_COMM || type == RECORD_EXIT) {
        who.pid = (int32_t)wire_u32(&body);
        wire_text(&body, type == RECORD_EXIT ? sizeof who.pid : 0);
        who.tid = (int32_t)wire_u32(&body);
    }
    struct thread_event event =
        thread_event_of(session, tasks_find(&session->tasks, who.pid, who.tid), who.time, who.cpu);
    if (type == RECORD_COMM)
        waits_name(&session->waits, event);
    else if (type == RECORD_EXIT)
        return waits_exit(&session->waits, event);
    return type == RECORD_COMM ||
           waits_switch(&session->waits, event, record->header.misc & MISC_SWITCH_OUT,
                        record->header.misc & MISC_SWITCH_PREEMPTED);
}

/* A recording holds no command lines, so only a process that still runs can tell its own. */
static void seek_title(struct session *session, const struct task *task)
{
    struct process *process = &session->tasks.processes.items[task->process];
    if (!process->titled && task->comm != NO_ID && origin_may_be_here(&session->dsos.origin))
        title_note(session->context->builder, task->pid, task->tid,
                   strings_text(&session->tasks.comms, task->comm));
    process->titled = true;
}

static bool is_deferred(const struct perf_sample *sample)
{
    size_t count = word_count(sample->chain);
    return count >= 2 && word_at(sample->chain, count - 2) == CONTEXT_USER_DEFERRED;
}

/* With `may_wait`, one that lacks its user part is kept for later. */
static bool deliver_sample(struct session *session, const struct perf_record *record,
                           struct span user_chain, bool may_wait)
{
    struct wire_file file;
    struct error cause;
    struct perf_sample parsed;
    struct perf_event *event = perf_events_of(&session->events, record);
    if (!event ||
        !perf_sample_read(&parsed, &event->attributes, record_body(&file, record, &cause)))
        return true; /* it was checked as it was read, so the file has changed since */
    parsed.gap = record->gap;
    if (event->ends_blocks) {
        heap_end(&session->heap, session->context, &parsed);
        return true;
    }
    if (may_wait && is_deferred(&parsed) && session->deferred.count < MOST_DEFERRED) {
        ARRAY_PUSH(session->deferred,
                   (struct deferred_sample){
                       .cookie = word_at(parsed.chain, word_count(parsed.chain) - 1)});
        file_gap_need(record->gap, record->bytes);
        buffer_append(&ARRAY_LAST(session->deferred).record, record->bytes);
        return true;
    }

    struct stack_source source = {&parsed,
                                  &event->attributes,
                                  record->header.misc & MISC_MODE,
                                  tasks_find(&session->tasks, parsed.pid, parsed.tid),
                                  user_chain,
                                  record->header.misc & MISC_EXACT_IP,
                                  record->header.misc & MISC_OWN_CHAIN,
                                  record->header.misc & MISC_PYTHON_CHAIN,
                                  event->allocates};
    bool timed = event->attributes.fields & FIELD_TIME && parsed.time <= LATEST_TIME;
    struct sample sample = {.time = timed ? (int64_t)parsed.time : NO_TIME,
                            .weight = parsed.period,
                            .count = 1,
                            .cpu = (uint16_t)MIN(parsed.cpu, NO_CPU)};
    if (!stack_make(&session->stacks, source, &sample.stack))
        return false;
    resaving_add_unwound(&session->resaving, record, &source, &session->stacks);
    sample.thread = source.task->thread;
    if (session->stacks.sites.is_live)
        seek_title(session, source.task);
    if (event->allocates)
        return heap_allocate(&session->heap, session->context, &parsed, event->attributes.period,
                             sample);
    if (tracks_waits(session) && !stack_is_unsampled(&source) &&
        !tell_waits_of_sample(session, event, source, sample.stack))
        return false;
    if (event->only_for_waits)
        return true;
    return parsed.counters.length ? add_counters(session, &parsed, &event->attributes, sample)
                                  : add_sample(session, event, sample);
}

/* Delivers the samples that wait for this cookie; or, for NULL, all with what they have. */
static bool deliver_deferred(struct session *session, const uint64_t *cookie, struct span chain)
{
    bool ok = true;
    size_t kept = 0;
    for (size_t i = 0; i < session->deferred.count; i++) {
        struct deferred_sample sample = session->deferred.items[i];
        if (cookie && sample.cookie != *cookie) {
            session->deferred.items[kept++] = sample;
            continue;
        }
        struct perf_record record = {.bytes = buffer_span(&sample.record)};
        memcpy(&record.header, record.bytes.data, sizeof record.header);
        ok = ok && deliver_sample(session, &record, chain, false);
        buffer_free(&sample.record);
    }
    session->deferred.count = kept;
    return ok;
}

static void add_kernel_symbol(struct session *session, struct wire body)
{
    enum {
        UNREGISTERS = 1 << 16
    };
    struct perf_mapping mapping = {.in_kernel = true, .start = wire_u64(&body)};
    mapping.size = wire_u32(&body);
    bool ends = wire_u32(&body) & UNREGISTERS;
    struct span name = wire_string(&body, wire_left(&body));
    if (wire_ok(&body))
        tasks_map(&session->tasks, &mapping,
                  ends ? NULL : dsos_of_bpf_function(&session->dsos, name));
}

static bool deliver(struct session *session, const struct perf_record *record, uint32_t dso)
{
    if (record->header.type == RECORD_SAMPLE)
        return deliver_sample(session, record, SPAN(""), true);
    struct wire_file file;
    struct error ignored;
    struct perf_mapping mapping;
    struct wire body = record_body(&file, record, &ignored);
    switch (record->header.type) {
    case RECORD_CALLCHAIN_DEFERRED: {
        uint64_t cookie = wire_u64(&body);
        return deliver_deferred(session, &cookie,
                                wire_array(&body, wire_u64(&body), sizeof cookie));
    }
    case RECORD_COMM:
        tasks_rename(&session->tasks, body);
        return !tracks_waits(session) || tell_waits(session, record, body);
    case RECORD_SWITCH:
    case RECORD_SWITCH_CPU_WIDE:
        return !tracks_waits(session) || tell_waits(session, record, body);
    case RECORD_FORK:
        tasks_fork(&session->tasks, record->header, body);
        break;
    case RECORD_EXIT:
        tasks_exit(&session->tasks, body);
        return !tracks_waits(session) || tell_waits(session, record, body);
    case RECORD_KSYMBOL:
        add_kernel_symbol(session, body);
        break;
    default:
        if (perf_mapping_read(&mapping, &session->events, record, body))
            tasks_map(&session->tasks, &mapping,
                      dso == NO_ID ? NULL : session->dsos.list.items[dso]);
    }
    return true;
}

/* The attributes say what was done, and a command line only what was asked for. */
static void state_facts(struct session *session)
{
    struct recording *recording = reader_recording(session->context);
    uint64_t noted_rate = session->has_notes ? recording->sampling.frequency : 0;
    recording->sampling.frequency = recording->sampling.period = 0;
    recording->stacks.copy_size = session->has_notes ? recording->stacks.copy_size : 0;
    recording->stacks.callers = CALLERS_NOT_RECORDED;
    enum recording_scope scope =
        session->scope_of_threads ? session->scope_of_threads : recording->scope;
    for (size_t i = 0; i < session->events.list.count; i++) {
        const struct perf_event *event = &session->events.list.items[i];
        const struct perf_attributes *attributes = &event->attributes;
        /* Waits can come without any sample. */
        if (event->role == WAIT_ROLE_SWITCH && attributes->fields & FIELD_CALLCHAIN)
            recording->stacks.callers = CALLERS_UNCHECKED;
        if (attributes->fields & FIELD_USER_STACK && event->role != WAIT_ROLE_BLOCKED)
            recording->stacks.copy_size =
                MAX(recording->stacks.copy_size, attributes->user_stack_size);
        if (event->role == WAIT_ROLE_CPU_SAMPLE && attributes->flags & FLAG_FREQUENCY)
            recording->sampling.frequency = noted_rate ? noted_rate : attributes->period;
        else if (!(attributes->flags & FLAG_FREQUENCY) && !recording->sampling.period)
            recording->sampling.period = attributes->period;
        if (attributes->flags & FLAG_ENABLE_ON_EXEC && scope != SCOPE_SYSTEM)
            scope = SCOPE_COMMAND;
    }
    recording->scope = scope;
    if (recording->sampling.frequency)
        recording->sampling.period = 0;
}

/* Only when the first record is due, as a stream names its events after it has listed them. */
static void take_up_events(struct session *session)
{
    session->knows_events = true;
    feature_name_events(&session->features);
    for (size_t i = 0; i < session->events.list.count; i++) {
        struct perf_event *event = &session->events.list.items[i];
        event->allocates = span_is(perf_event_name(event), HEAP_ALLOCATION_EVENT);
        event->ends_blocks = span_is(perf_event_name(event), HEAP_END_EVENT);
        event->role = waits_role_of(perf_event_name(event));
        waits_note_event(&session->waits, perf_event_name(event));
        session->waits.has_switches |= (event->attributes.flags & FLAG_SWITCHES) != 0;
    }
    state_facts(session);
    for (size_t i = 0; i < session->events.list.count; i++) {
        struct perf_event *event = &session->events.list.items[i];
        event->only_for_waits =
            waits_note_event(&session->waits, perf_event_name(event)) && tracks_waits(session);
    }
}

bool delivery_run(struct session *session, size_t most)
{
    if (!session->knows_events && queue_has_due(&session->queue))
        take_up_events(session);
    for (; most > 0 && queue_has_due(&session->queue); most--) {
        struct perf_record record;
        uint32_t dso = NO_ID;
        bool taken = queue_take(&session->queue, &record, &dso);
        if (taken && !deliver(session, &record, dso))
            return false;
        if (!taken || (record.gap && record.gap->failed))
            return FAIL(&session->context->error, "it has shrunk while it was being read");
    }
    return true;
}

bool delivery_finish(struct session *session)
{
    struct reader_context *context = session->context;
    if (!deliver_deferred(session, NULL, SPAN("")) || !waits_finish(&session->waits))
        return false;
    if (session->stacks.sites.is_live)
        session_update_jit(session);
    if (session->strays)
        reader_warn(context, "left out %s of no known event",
                    format_counted(session->strays, "sample").text);
    dsos_warn_of_changes(&session->dsos, context);
    return true;
}
