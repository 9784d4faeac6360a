#include "model/profile.h"

#include <inttypes.h>
#include <stdio.h>

_Static_assert(sizeof(struct sample) <= 32, "samples are kept by the million");

void thread_append_id(struct buffer *name, char before, int64_t id)
{
    if (id == NO_PID)
        buffer_printf(name, "%c?", before);
    else
        buffer_printf(name, "%c%" PRId64, before, id);
}

bool profile_stack_has_user_code(const struct profile *profile, uint32_t stack)
{
    for (; stack != ROOT_STACK; stack = stacks_at(&profile->stacks, stack)->parent) {
        enum frame_kind kind =
            frames_at(&profile->frames, stacks_at(&profile->stacks, stack)->label)->kind;
        if (kind != KIND_KERNEL && kind != KIND_UNKNOWN && kind != KIND_PROCESS)
            return true;
    }
    return false;
}

int64_t input_duration(const struct input *input)
{
    if (input->recording.duration > 0 || input->first_time == NO_TIME)
        return input->recording.duration;
    return input->last_time - input->first_time;
}

int64_t input_wall_time(const struct input *input, int64_t time)
{
    struct clock_reading clock = input->recording.clock;
    if (!clock.wall || !clock.samples || time < 0 || time > LATEST_TIME)
        return NO_TIME;
    int64_t wall = clock.wall + (time - clock.samples);
    return wall >= 0 && wall <= LATEST_TIME ? wall : NO_TIME;
}

int64_t input_start_time(const struct input *input)
{
    struct clock_reading clock = input->recording.clock;
    if (clock.samples && input->first_time != NO_TIME)
        return input_wall_time(input, input->first_time);
    return clock.wall ? clock.wall : NO_TIME;
}

int64_t thread_parse_id(struct span text)
{
    uint64_t id = 0;
    bool negative = span_drop_prefix(&text, "-");
    bool valid =
        span_drop_prefix(&text, "0x") ? span_hex_to_u64(text, &id) : span_to_u64(text, &id);
    if (!valid || id > INT64_MAX)
        return NO_PID;
    return negative ? -(int64_t)id : (int64_t)id;
}

const char *run_state_name(enum run_state state)
{
    static const char *const names[RUN_STATES] = {"", "running", "blocked", "preempted", "waiting"};
    return names[state];
}

struct span thread_title(const struct profile *profile, uint32_t thread)
{
    const struct thread *at = &profile->threads.items[thread];
    for (size_t i = profile->titles.count; i-- > 0;) {
        const struct process_title *title = &profile->titles.items[i];
        if (title->pid == at->pid && (at->tid != at->pid || span_is(at->comm, title->comm)))
            return span_of(title->text);
    }
    return SPAN("");
}

void thread_label(struct buffer *out, const struct profile *profile, uint32_t thread)
{
    struct span title = thread_title(profile, thread);
    buffer_append(out, profile->threads.items[thread].comm);
    buffer_add(out, title.length ? " " : "");
    buffer_append(out, title);
}

bool profile_stack_calls(const struct profile *profile, uint32_t stack, unsigned flags)
{
    for (uint32_t child = stacks_at(&profile->stacks, stack)->first_child; child != ROOT_STACK;
         child = stacks_at(&profile->stacks, child)->next_sibling) {
        if (frames_has(&profile->frames, stacks_at(&profile->stacks, child)->label, flags))
            return true;
    }
    return false;
}

struct event_type block_event_type(enum block_event event)
{
    static const char *const names[BLOCK_EVENTS] = {"", "peak_space", "inuse_space", "alloc_space",
                                                    "alloc_objects"};
    return event == BLOCKS_COUNTED ? event_type_of(names[event], "objects", QUANTITY_COUNT)
                                   : event_type_of(names[event], UNIT_BYTES, QUANTITY_BYTES);
}
