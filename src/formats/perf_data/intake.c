#include "formats/perf_data/intake.h"

#include "formats/perf_data/notes.h"

/* Ends the reading with what has come so far. */
static void note_damage(struct session *session, const struct error *cause)
{
    if (!session->damaged)
        session->context->cut_reason = *cause;
    session->damaged = session->context->cut = true;
}

/* Why perf must read this event's samples; or NULL. */
static const char *unsupported(const struct session *session,
                               const struct perf_attributes *attributes)
{
    const char *architecture = session->dsos.origin.architecture;
    if (attributes->fields & ~(uint64_t)KNOWN_FIELDS)
        return "fields of a kind that is newer than ncflame";
    if (attributes->fields & FIELD_BRANCHES && attributes->branch_fields & BRANCH_CALL_STACK)
        return "LBR call stacks";
    if (attributes->fields & FIELD_USER_STACK &&
        !machine_of(architecture, attributes->user_registers))
        return "stacks of a processor that ncflame cannot unwind";
    return NULL;
}

static bool check_support(struct session *session)
{
    session->has_samples = true;
    for (size_t i = 0; i < session->events.list.count; i++) {
        const char *reason = unsupported(session, &session->events.list.items[i].attributes);
        if (reason)
            return reader_leave_to_perf(session->context, reason);
    }
    return true;
}

static uint64_t sort_time(const struct session *session, const struct perf_event *event,
                          const struct perf_record *record)
{
    uint64_t time = event ? perf_event_time(event, record) : 0;
    return time <= LATEST_TIME ? time : session->queue.newest;
}

static void read_sample(struct session *session, const struct perf_record *record, struct wire body,
                        uint16_t file)
{
    const struct perf_event *event = perf_events_of(&session->events, record);
    struct perf_sample sample;
    if (!event)
        session->strays++;
    else if (perf_sample_read(&sample, &event->attributes, body))
        queue_add(&session->queue, record, &sample,
                  (struct queued){.time = sort_time(session, event, record), .file = file});
    reader_recording(session->context)->losses.kept++;
}

static void read_in_order(struct session *session, const struct perf_record *record, uint32_t dso,
                          uint16_t file)
{
    const struct perf_event *event = perf_events_of(&session->events, record);
    uint64_t time = sort_time(session, event, record);
    queue_add(&session->queue, record, NULL,
              (struct queued){.time = time, .tag = dso, .file = file});
    reader_recording(session->context)->losses.kept += time > 0; /* perf makes up those without */
}

/* Its file is chosen now, as a stream may go on to give the same path another build id. */
static void read_mapping(struct session *session, const struct perf_record *record,
                         struct wire body, uint16_t file)
{
    struct perf_mapping mapping;
    if ((record->header.misc & MISC_MODE) < MODE_HYPERVISOR &&
        perf_mapping_read(&mapping, &session->events, record, body))
        read_in_order(session, record,
                      mapping.is_code ? dsos_of_mapping(&session->dsos, &mapping)->index : NO_ID,
                      file);
}

static void read_loss(struct session *session, const struct perf_record *record, struct wire body)
{
    struct losses *losses = &session->losses;
    const struct perf_event *event = perf_events_of(&session->events, record);
    uint64_t first = wire_u64(&body);
    uint64_t count = record->header.type == RECORD_LOST ? wire_u64(&body) : first;
    if (record->header.type == RECORD_LOST) {
        losses->records += MIN(count, UINT32_MAX);
    } else if (event && !(record->header.misc & MISC_LOST_TO_FILTER)) {
        losses->samples += MIN(count, UINT32_MAX);
        losses->counted_twice |= (event->attributes.read_format & READ_LOST) != 0;
    }
    reader_recording(session->context)->losses.records =
        losses->samples + (losses->counted_twice ? 0 : losses->records);
}

static void read_event_update(struct session *session, struct wire body)
{
    enum {
        UPDATES_NAME = 2
    };
    uint64_t what = wire_u64(&body);
    struct perf_event *event = perf_events_find(&session->events, wire_u64(&body));
    if (event && what == UPDATES_NAME)
        buffer_set(&event->name, wire_string(&body, wire_left(&body)));
}

/* The threads that perf was to follow; for all that run on a CPU, there is one entry of -1. */
static void read_thread_map(struct session *session, struct wire body)
{
    if (wire_u64(&body) > 0)
        session->scope_of_threads = (int32_t)wire_u64(&body) == -1 ? SCOPE_SYSTEM : SCOPE_PROCESS;
}

/* An old perf has the names of events in a record of the same type. */
static void read_note(struct session *session, struct span body)
{
    if (notes_read_facts(session->context, body))
        session->has_notes = true;
    else if (!python_stacks_read_note(&session->stacks.python, body))
        feature_read_event_types(&session->features, body);
}

/* Those that perf writes about the recording. */
static void read_description(struct session *session, const struct perf_record *record,
                             struct wire body)
{
    uint64_t feature = record->header.type == RECORD_FEATURE ? wire_u64(&body) : 0;
    if (record->header.type == RECORD_ATTRIBUTES)
        perf_events_read(&session->events, body);
    else if (record->header.type == RECORD_EVENT_TYPE)
        read_note(session, wire_text(&body, wire_left(&body)));
    else if (record->header.type == RECORD_TRACING_DATA)
        feature_read(&session->features, FEATURE_TRACING_DATA, record->bytes);
    else if (record->header.type == RECORD_BUILD_ID)
        dsos_read_build_id(&session->dsos, record->header, body);
    else if (record->header.type == RECORD_THREAD_MAP)
        read_thread_map(session, body);
    else if (record->header.type == RECORD_EVENT_UPDATE)
        read_event_update(session, body);
    else if (record->header.type == RECORD_FEATURE)
        feature_read(&session->features, feature, wire_text(&body, wire_left(&body)));
}

static bool read_record(struct session *session, const struct perf_record *record, struct wire body,
                        uint16_t file)
{
    resaving_add(&session->resaving, record, &session->events);
    switch (record->header.type) {
    case RECORD_SAMPLE:
        if (!session->has_samples && !check_support(session))
            return false;
        read_sample(session, record, body, file);
        break;
    case RECORD_MMAP:
    case RECORD_MMAP2:
        read_mapping(session, record, body, file);
        break;
    case RECORD_COMM:
    case RECORD_FORK:
    case RECORD_EXIT:
    case RECORD_SWITCH:
    case RECORD_SWITCH_CPU_WIDE:
    case RECORD_KSYMBOL:
    case RECORD_CALLCHAIN_DEFERRED:
        read_in_order(session, record, NO_ID, file);
        break;
    case RECORD_LOST:
    case RECORD_LOST_SAMPLES:
        read_loss(session, record, body);
        break;
    case RECORD_THROTTLE:
        reader_recording(session->context)->losses.throttles++;
        break;
    case RECORD_FINISHED_ROUND:
        if (!session->ignores_rounds)
            queue_end_round(&session->queue);
        break;
    case RECORD_AUXTRACE_INFO:
        return session->has_samples || reader_leave_to_perf(session->context, "a hardware trace");
    default:
        read_description(session, record, body);
    }
    return true;
}

bool intake_read(struct session *session, struct framing *framing, uint16_t file, bool *needs_more)
{
    struct error cause;
    *needs_more = false;
    while (!session->damaged && !queue_has_due(&session->queue)) {
        struct perf_record record;
        struct wire_file bytes = {0};
        enum framing_result result = framing_next(framing, &record, &cause);
        *needs_more = result == FRAMING_NEEDS_MORE;
        if (*needs_more)
            return true;
        if (result == FRAMING_RECORD &&
            !read_record(session, &record, record_body(&bytes, &record, &cause), file))
            return false;
        if (result == FRAMING_DAMAGED || bytes.failed)
            note_damage(session, &cause);
    }
    return true;
}
