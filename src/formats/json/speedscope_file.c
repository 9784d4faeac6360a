#include "formats/json/speedscope_file.h"

#include <math.h>

enum field {
    WHOLE,
    SHARED,
    FRAMES,
    FRAME,
    FRAME_NAME,
    FRAME_FILE,
    FRAME_LINE,
    PROFILES,
    PROFILE,
    NAME,
    UNIT,
    SAMPLES,
    SAMPLE,
    SAMPLE_FRAME,
    WEIGHTS,
    WEIGHT,
    EVENTS,
    EVENT,
    EVENT_TYPE,
    EVENT_AT,
    EVENT_FRAME,
    FIELDS,
};

static const struct json_field fields[FIELDS] = {
    [WHOLE] = {JSON_OBJECT, 0, NULL},
    [SHARED] = {JSON_OBJECT, JSON_IN(WHOLE), "shared"},
    [FRAMES] = {JSON_ARRAY, JSON_IN(SHARED), "frames"},
    [FRAME] = {JSON_OBJECT, JSON_IN(FRAMES), NULL},
    [FRAME_NAME] = {JSON_STRING, JSON_IN(FRAME), "name"},
    [FRAME_FILE] = {JSON_STRING, JSON_IN(FRAME), "file"},
    [FRAME_LINE] = {JSON_NUMBER, JSON_IN(FRAME), "line"},
    [PROFILES] = {JSON_ARRAY, JSON_IN(WHOLE), "profiles"},
    [PROFILE] = {JSON_OBJECT, JSON_IN(PROFILES), NULL},
    [NAME] = {JSON_STRING, JSON_IN(PROFILE), "name"},
    [UNIT] = {JSON_STRING, JSON_IN(PROFILE), "unit"},
    [SAMPLES] = {JSON_ARRAY, JSON_IN(PROFILE), "samples"},
    [SAMPLE] = {JSON_ARRAY, JSON_IN(SAMPLES), NULL},
    [SAMPLE_FRAME] = {JSON_INDEX, JSON_IN(SAMPLE), NULL},
    [WEIGHTS] = {JSON_ARRAY, JSON_IN(PROFILE), "weights"},
    [WEIGHT] = {JSON_NUMBER, JSON_IN(WEIGHTS), NULL},
    [EVENTS] = {JSON_ARRAY, JSON_IN(PROFILE), "events"},
    [EVENT] = {JSON_OBJECT, JSON_IN(EVENTS), NULL},
    [EVENT_TYPE] = {JSON_STRING, JSON_IN(EVENT), "type"},
    [EVENT_AT] = {JSON_NUMBER, JSON_IN(EVENT), "at"},
    [EVENT_FRAME] = {JSON_INDEX, JSON_IN(EVENT), "frame"},
};

static struct error *error_of(struct speedscope_file *file)
{
    return &file->functions.context->error;
}

static bool open_frame(struct speedscope_file *file, uint32_t frame)
{
    file->stack = stacks_child(&file->stacks, file->stack, frame);
    return ++file->depth <= MAX_STACK_DEPTH ||
           reader_check_depth(file->functions.context, file->depth);
}

static bool close_frame(struct speedscope_file *file, uint32_t frame)
{
    const struct stack_node *top = stacks_at(&file->stacks, file->stack);
    if (file->stack == ROOT_STACK)
        return FAIL(error_of(file), "an event closes frame %u, but none is open", frame);
    if (top->label != frame)
        return FAIL(error_of(file), "events out of order: frame %u is closed before frame %u in it",
                    frame, top->label);
    file->stack = top->parent;
    file->depth--;
    return true;
}

static bool end_event(struct speedscope_file *file)
{
    struct speedscope_thread *thread = &ARRAY_LAST(file->threads);
    if (!file->event_type || file->event_frame == NO_ID || isnan(file->event_at))
        return FAIL(error_of(file),
                    "an event needs \"at\", \"frame\", and a \"type\" of \"O\" or \"C\"");
    if (thread->evented && file->event_at < ARRAY_LAST(file->entry_values))
        return FAIL(error_of(file), "events out of order: one at %s follows one at %s",
                    format_real(file->event_at).text,
                    format_real(ARRAY_LAST(file->entry_values)).text);
    if (!(file->event_type == 'O' ? open_frame : close_frame)(file, file->event_frame))
        return false;
    thread->evented = true;
    thread->count++;
    ARRAY_PUSH(file->entry_stacks, file->stack);
    ARRAY_PUSH(file->entry_values, file->event_at);
    return true;
}

static bool end_thread(struct speedscope_file *file)
{
    struct speedscope_thread *thread = &ARRAY_LAST(file->threads);
    size_t stacks = file->entry_stacks.count - thread->first;
    size_t values = file->entry_values.count - thread->first;
    if (thread->evented && (stacks != thread->count || values != thread->count))
        return FAIL(error_of(file), "a profile has both events and samples");
    if (stacks != values)
        return FAIL(error_of(file), "a profile has %s for %s",
                    format_counted(values, "weight").text, format_counted(stacks, "sample").text);
    thread->count = stacks;
    return true;
}

static bool add_weight(struct speedscope_file *file, double weight)
{
    ARRAY_LAST(file->threads).weighted |= weight != 1;
    ARRAY_PUSH(file->entry_values, weight);
    return weight >= 0 || FAIL(error_of(file), "a weight is negative");
}

static bool set_unit(struct speedscope_file *file, struct span unit)
{
    struct speedscope_thread *thread = &ARRAY_LAST(file->threads);
    struct buffer *text = &file->functions.text;
    buffer_set(text, span_head(unit, 40));
    thread->nanoseconds = unit_nanoseconds(buffer_string(text));
    thread->in_bytes = span_is(unit, UNIT_BYTES);
    return thread->nanoseconds || thread->in_bytes || span_is(unit, "none") ||
           FAIL(error_of(file), "\"unit\" must be a unit of time, \"bytes\" or \"none\"");
}

static bool take(void *reader, unsigned field, const struct json_value *value)
{
    struct speedscope_file *file = reader;
    if (field == SAMPLE_FRAME)
        return open_frame(file, (uint32_t)value->number);
    if (field == WEIGHT)
        return add_weight(file, value->number);
    if (field == UNIT)
        return set_unit(file, value->text);
    if (field == EVENT_TYPE && (span_is(value->text, "O") || span_is(value->text, "C")))
        file->event_type = value->text.data[0];
    else if (field == EVENT_AT)
        file->event_at = value->number;
    else if (field == EVENT_FRAME)
        file->event_frame = (uint32_t)value->number;
    else if (field == FRAME_NAME)
        ARRAY_LAST(file->frames).name = script_name(&file->functions, value->text);
    else if (field == FRAME_FILE)
        ARRAY_LAST(file->frames).file = script_file(&file->functions, value->text);
    else if (field == FRAME_LINE)
        ARRAY_LAST(file->frames).line = script_line(value->number);
    else if (field == NAME)
        ARRAY_LAST(file->threads).name = script_name(&file->functions, value->text);
    return true;
}

static bool enter(void *reader, unsigned field)
{
    struct speedscope_file *file = reader;
    if (field == SAMPLE || field == EVENTS) {
        file->stack = ROOT_STACK;
        file->depth = 0;
    } else if (field == EVENT) {
        file->event_type = '\0';
        file->event_frame = NO_ID;
        file->event_at = NAN;
    } else if (field == FRAME) {
        ARRAY_PUSH(file->frames, NO_FUNCTION);
    } else if (field == PROFILE) {
        ARRAY_PUSH(file->threads,
                   (struct speedscope_thread){.name = NO_ID, .first = file->entry_stacks.count});
    }
    return true;
}

static bool leave(void *reader, unsigned field)
{
    struct speedscope_file *file = reader;
    if (field == SAMPLE)
        ARRAY_PUSH(file->entry_stacks, file->stack);
    if (field == EVENT)
        return end_event(file);
    if (field == EVENTS && file->stack != ROOT_STACK)
        return FAIL(error_of(file), "the events end while frame %u is still open",
                    stacks_at(&file->stacks, file->stack)->label);
    return field != PROFILE || end_thread(file);
}

const struct json_schema speedscope_schema = {SPEEDSCOPE_TITLE, fields, FIELDS, enter, take, leave};

void speedscope_file_init(struct speedscope_file *file, struct reader_context *context)
{
    *file = (struct speedscope_file){.functions.context = context};
    stacks_init(&file->stacks);
}

void speedscope_file_free(struct speedscope_file *file)
{
    script_functions_free(&file->functions);
    ARRAY_FREE(file->frames);
    ARRAY_FREE(file->threads);
    stacks_free(&file->stacks);
    ARRAY_FREE(file->entry_stacks);
    ARRAY_FREE(file->entry_values);
}
