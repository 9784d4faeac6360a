#include "formats/perf_data/python_slots.h"

/*
 * A frame also holds its caller's registers, its callee's arguments and stale words. But only its
 * own code object comes with that object's constants, in the same two places in every frame.
 */

enum {
    VOTES_NEEDED = 8,
    TRIALS_IN_A_ROUND = 64,
    MOST_TRIALS = 64 * TRIALS_IN_A_ROUND,
    X86_SAVED_WORDS = 7,    /* at the top of a frame */
    ARM64_SAVED_WORDS = 12, /* at its bottom */
};

/* 0 if the place is not the frame's own, or is not known. */
static uint64_t word_in(struct evaluator_frame *frame, unsigned place)
{
    const struct processor *processor = frame->state.processor;
    const struct registers *registers = &frame->state.registers;
    if (place < REGISTERS)
        return (registers->known & processor->preserved) >> place & 1 ? registers->values[place]
                                                                      : 0;
    uint64_t word = 0;
    size_t index = place - REGISTERS;
    size_t words = (size_t)(frame->size / sizeof word);
    bool is_own = processor->machine == EM_AARCH64 ? index >= ARM64_SAVED_WORDS && index < words
                                                   : index + X86_SAVED_WORDS < words;
    if (is_own)
        thread_state_read(&frame->state,
                          registers->values[processor->stack_pointer] + index * sizeof word, &word);
    return word;
}

static void vote(struct python_slots *slots, struct evaluator_frame *frame, unsigned place,
                 uint64_t constants)
{
    for (unsigned other = 0; other < PYTHON_PLACES && !slots->frame_size; other++) {
        if (word_in(frame, other) != constants || ++slots->votes[place][other] < VOTES_NEEDED)
            continue;
        slots->code_place = place;
        slots->constants_place = other;
        slots->frame_size = frame->size;
    }
}

void python_slots_learn(struct python_slots *slots, struct python_codes *codes,
                        struct evaluator_frame frame)
{
    if (slots->frame_size || slots->trials >= MOST_TRIALS)
        return;
    if (++slots->trials % TRIALS_IN_A_ROUND == 0)
        memset(slots->votes, 0, sizeof slots->votes);
    for (unsigned place = 0; place < PYTHON_PLACES; place++) {
        const struct python_code *code =
            python_code_at(codes, frame.layout, frame.pid, word_in(&frame, place));
        if (code)
            vote(slots, &frame, place, code->constants);
    }
}

const struct python_code *python_slots_find(const struct python_slots *slots,
                                            struct python_codes *codes,
                                            struct evaluator_frame frame)
{
    if (!slots->frame_size || frame.size != slots->frame_size)
        return NULL;
    const struct python_code *code =
        python_code_at(codes, frame.layout, frame.pid, word_in(&frame, slots->code_place));
    return code && code->constants == word_in(&frame, slots->constants_place) ? code : NULL;
}
