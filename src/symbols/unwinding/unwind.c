#include "symbols/unwinding/unwind.h"

#include "symbols/python/interpreter.h"
#include "symbols/unwinding/unwind_step.h"

enum {
    MOST_FRAMES = 16 * 1024, /* more than the largest copy of a stack can hold */
    DEEPEST_TRIAL = 512,
    CONFIRMING_FRAMES = 3, /* above a guess, where the copy ends before the stack does */
    /* Of x0 in the signal frame of aarch64: after siginfo, the head of ucontext, and an address. */
    ARM64_SAVED_REGISTERS = 128 + 176 + 8,
    ARM64_TRAMPOLINE_SIZE = 8,
};

/* Ends a step that has put the return address into its register. */
static enum step take_return_address(struct thread_state *state, enum step step)
{
    state->registers.pc = state->registers.values[state->processor->return_address];
    registers_forget(&state->registers, state->processor->return_address);
    return step;
}

/* A recipe's value, or the address where that is saved. */
static bool evaluate(struct thread_state *state, const struct recipe *recipe, uint64_t cfa,
                     uint64_t *value)
{
    if (recipe->base == FROM_EXPRESSION)
        return expression_evaluate(state, recipe, cfa, value);
    if (recipe->base != FROM_CFA && !registers_has(&state->registers, recipe->base))
        return false;
    *value = (recipe->base == FROM_CFA ? cfa : state->registers.values[recipe->base]) +
             (uint64_t)recipe->offset;
    return true;
}

/* Where only a bound of the stack pointer is known, the place of the frame's record tells more. */
static bool find_cfa(struct thread_state *state, const struct unwind_rule *rule, uint64_t *cfa)
{
    const struct processor *processor = state->processor;
    struct registers *registers = &state->registers;
    if (registers_has(registers, processor->stack_pointer))
        return evaluate(state, &rule->cfa, 0, cfa);

    uint64_t bound = registers->values[processor->stack_pointer];
    uint64_t record = registers->values[processor->frame_pointer];
    bool has_record = registers_has(registers, processor->frame_pointer) && record >= bound;
    registers_set(registers, processor->stack_pointer, bound);
    for (size_t i = 0; i < rule->count && has_record; i++) {
        const struct recipe *saved = &rule->registers[i];
        if (saved->target == processor->frame_pointer && saved->base == FROM_CFA) {
            *cfa = record - (uint64_t)saved->offset;
            return true;
        }
    }
    return evaluate(state, &rule->cfa, 0, cfa);
}

/* The quick way for most frames. False unless the rule only reads words that are in the copy. */
static bool restore_saved(struct thread_state *state, const struct unwind_rule *rule, uint64_t cfa)
{
    uint64_t lowest = cfa + (uint64_t)rule->lowest;
    uint64_t size = (uint64_t)rule->highest - (uint64_t)rule->lowest + sizeof(uint64_t);
    if (!rule->only_saves || state->processor->word_size != sizeof(uint64_t) ||
        lowest < state->stack_start)
        return false;
    uint64_t offset = lowest - state->stack_start;
    if (offset > state->stack.length || size > state->stack.length - offset)
        return false;
    struct span area = {state->stack.data + offset, (size_t)size};
    file_gap_need(state->gap, area);
    registers_set(&state->registers, state->processor->stack_pointer, cfa);
    for (size_t i = 0; i < rule->count; i++) {
        uint64_t value = 0;
        memcpy(&value, area.data + (rule->registers[i].offset - rule->lowest), sizeof value);
        registers_set(&state->registers, rule->registers[i].target, value);
    }
    return true;
}

static void follow_recipes(struct thread_state *state, const struct unwind_rule *rule, uint64_t cfa)
{
    struct registers *registers = &state->registers;
    /* All recipes speak of the old registers. */
    uint64_t values[REGISTERS] = {0};
    uint32_t found = 0;
    uint32_t lost = 0;
    for (size_t i = 0; i < rule->count; i++) {
        const struct recipe *recipe = &rule->registers[i];
        bool ok = evaluate(state, recipe, cfa, &values[i]);
        /* An epilogue's rules still tell where a register was, after it has been popped. */
        if (ok && recipe->in_memory && values[i] < state->stack_start)
            continue;
        ok = ok && (!recipe->in_memory || thread_state_read(state, values[i], &values[i]));
        *(ok ? &found : &lost) |= 1U << recipe->target;
    }
    registers_set(registers, state->processor->stack_pointer, cfa);
    for (size_t i = 0; i < rule->count; i++) {
        if (found >> rule->registers[i].target & 1)
            registers_set(registers, rule->registers[i].target, values[i]);
    }
    registers->known &= ~lost;
}

static enum step follow_rule(struct thread_state *state, const struct unwind_rule *rule)
{
    uint64_t cfa = 0;
    if (rule->is_outermost)
        return STEP_END;
    if (!find_cfa(state, rule, &cfa))
        return STEP_LOST;
    if (!restore_saved(state, rule, cfa))
        follow_recipes(state, rule, cfa);
    if (!registers_has(&state->registers, state->processor->return_address))
        return STEP_LOST;
    return take_return_address(state, rule->is_signal_frame ? STEP_INTERRUPTED : STEP_CALLER);
}

/* The frame pointer leads to the one before it, and the return address follows that. */
enum step unwind_by_frame_pointer(struct cursor *cursor)
{
    struct thread_state *state = &cursor->state;
    const struct processor *processor = state->processor;
    struct registers *registers = &state->registers;
    uint64_t record = registers->values[processor->frame_pointer];
    uint64_t next = 0;
    uint64_t caller = 0;
    if (!registers_has(registers, processor->frame_pointer))
        return STEP_LOST;
    if (record == 0)
        return STEP_END;
    if (record < registers->values[processor->stack_pointer] ||
        !thread_state_read(state, record, &next) ||
        !thread_state_read(state, record + processor->word_size, &caller))
        return STEP_LOST;
    registers_set(registers, processor->frame_pointer, next);
    cursor_return(cursor, caller, record + (uint64_t)2 * processor->word_size);
    if (processor->machine == EM_AARCH64)
        registers_forget(registers, processor->stack_pointer); /* the record may lie anywhere */
    return STEP_CALLER;
}

static uint64_t function_at(const struct mapping *mapping, uint64_t address)
{
    return binary_function_start(dso_binary(mapping->dso), address + mapping->bias);
}

/*
 * Whether the aarch64 code at `pc` has yet to make a frame record. That would hold the link
 * register's address, and a later call would have left one in the function itself there.
 */
static bool lacks_record(const struct maps *maps, uint64_t pc, uint64_t link, uint64_t saved)
{
    link = unwind_strip_signature(maps, link);
    const struct mapping *callee = maps_find(maps, pc);
    const struct mapping *caller = maps_find(maps, link - 1);
    if (!callee || !caller || link == unwind_strip_signature(maps, saved))
        return false;
    return caller->dso != callee->dso || function_at(caller, link - 1) != function_at(callee, pc);
}

/* For code such as the vdso. A stub only jumps on, so the return address is where the call put it.
 */
static enum step leave_arm64_without_rule(struct cursor *cursor, bool is_stub)
{
    struct thread_state *state = &cursor->state;
    const struct processor *processor = state->processor;
    struct registers *registers = &state->registers;
    if (!registers_has(registers, processor->return_address))
        return is_stub ? STEP_LOST : unwind_by_frame_pointer(cursor);
    if (is_stub)
        return take_return_address(state, STEP_CALLER);
    uint64_t link = registers->values[processor->return_address];
    uint64_t saved = 0;
    thread_state_read(state, cursor_frame_pointer(cursor) + sizeof saved, &saved);
    if (!lacks_record(cursor->maps, registers->pc, link, saved))
        return unwind_by_frame_pointer(cursor);
    registers_forget(registers, processor->stack_pointer); /* it may have made room for variables */
    return take_return_address(state, STEP_CALLER);
}

/*
 * Whether aarch64 code in the vdso is the signal trampoline, which the vdso's file need not be at
 * hand to tell. A signal frame then lies on top of the stack. The frame pointer leads to a copy of
 * its x29 and x30, until the kernel has put those back into their registers.
 */
static bool is_in_arm64_trampoline(const struct cursor *cursor)
{
    struct thread_state state = cursor->state;
    uint8_t frame_pointer = state.processor->frame_pointer;
    const uint64_t *current = &state.registers.values[frame_pointer];
    uint64_t context = cursor_stack_pointer(cursor) + ARM64_SAVED_REGISTERS;
    bool restored = true;
    bool recorded =
        state.registers.pc - current[1] <= ARM64_TRAMPOLINE_SIZE && current[0] > context;
    for (size_t i = 0; i < 2; i++) {
        uint64_t saved = 0;
        uint64_t copy = 0;
        if (!thread_state_read(&state, context + (frame_pointer + i) * sizeof saved, &saved))
            return false;
        restored = restored && saved == current[i];
        recorded = recorded && thread_state_read(&state, current[0] + i * sizeof copy, &copy) &&
                   copy == saved;
    }
    return restored || recorded;
}

/* The kernel's trampoline has no rules, so the registers are taken from where it saves them. */
static enum step leave_arm64_signal(struct thread_state *state)
{
    struct registers *registers = &state->registers;
    uint64_t saved = registers->values[state->processor->stack_pointer] + ARM64_SAVED_REGISTERS;
    for (uint8_t number = 0; number < REGISTERS; number++, saved += sizeof saved) {
        if (!thread_state_read(state, saved, &registers->values[number]))
            return STEP_LOST;
    }
    registers->known = UINT32_MAX;
    return thread_state_read(state, saved, &registers->pc) ? STEP_INTERRUPTED : STEP_LOST;
}

static bool is_stub(const struct mapping *mapping, uint64_t address)
{
    const struct symbol *symbol = binary_symbol(dso_binary(mapping->dso), address + mapping->bias);
    return symbol && (symbol->flags & SYMBOL_STUB);
}

/*
 * The x86 trampolines of `python -X perf` hold one word around their call, and in 3.12 it is no
 * frame pointer. Their map may not have been read yet, so they are known by their caller.
 */
static bool leave_python_trampoline(struct cursor *cursor)
{
    uint64_t top = cursor_stack_pointer(cursor);
    for (uint64_t at = cursor->exact ? top : top + sizeof at;
         at <= top + sizeof at && cursor_frame_pointer(cursor) != top; at += sizeof at) {
        struct thread_state state = cursor->state;
        uint64_t caller = 0;
        const struct mapping *mapping =
            thread_state_read(&state, at, &caller) ? maps_find(cursor->maps, caller) : NULL;
        if (mapping && python_is_whole_file(span_of(mapping->dso->mapped.path)) &&
            calls_fit(cursor->maps, caller, cursor->address) != FIT_NONE)
            return cursor_return(cursor, caller, at + sizeof at) == STEP_CALLER;
    }
    return false;
}

static enum step leave_without_rule(struct cursor *cursor, const struct mapping *mapping)
{
    /* The dynamic loader's has no rules, and a thread waits there as it returns from an exec. */
    const struct symbol *symbol =
        binary_symbol(dso_binary(mapping->dso), cursor->address + mapping->bias);
    if (symbol && strcmp(symbol->name, "_start") == 0)
        return STEP_END;
    bool in_stub = cursor->exact && is_stub(mapping, cursor->address);
    if (cursor->state.processor->machine == EM_AARCH64)
        return leave_arm64_without_rule(cursor, in_stub);
    if (mapping->dso->kind == DSO_JIT && leave_python_trampoline(cursor))
        return STEP_CALLER;
    return dso_binary(mapping->dso)->file.elf ? unwind_x86_without_rule(cursor, in_stub)
                                              : unwind_by_frame_pointer(cursor);
}

static enum step leave_by_registers(struct cursor *cursor, const struct mapping *mapping)
{
    struct binary *binary = dso_binary(mapping->dso);
    uint64_t offset = cursor->address + mapping->bias;
    bool is_native = binary->file.machine == cursor->state.processor->machine;
    struct go_frame frame;
    if (is_native && go_table_frame(binary_go(binary), offset, &frame))
        return unwind_go(cursor, frame);

    const struct unwind_rule *rule = is_native ? binary_rule(binary, offset) : NULL;
    if (rule) {
        enum step step = follow_rule(&cursor->state, rule);
        bool ends = step == STEP_CALLER && cursor->state.registers.pc == 0 && !cursor->guessed;
        return ends ? STEP_END : step;
    }
    enum step step = leave_without_rule(cursor, mapping);
    /* Code that could not be read may have had other uses for its frame pointer. */
    return step == STEP_END && !binary->file.elf && mapping->dso->kind != DSO_JIT ? STEP_LOST
                                                                                  : step;
}

/* Of a blocked thread, /proc tells only the stack pointer and the pc. NULL if those will do. */
static const struct unwind_rule *rule_that_lacks_register(const struct cursor *cursor,
                                                          const struct mapping *mapping)
{
    const struct processor *processor = cursor->state.processor;
    if (cursor->guessed || registers_has(&cursor->state.registers, processor->frame_pointer))
        return NULL;
    struct binary *binary = dso_binary(mapping->dso);
    uint64_t offset = cursor->address + mapping->bias;
    if (binary->file.machine != processor->machine ||
        go_table_frame(binary_go(binary), offset, &(struct go_frame){0}))
        return NULL;
    const struct unwind_rule *rule = binary_rule(binary, offset);
    bool lacks = rule && !rule->is_outermost &&
                 (rule->cfa.base == processor->frame_pointer ||
                  (processor->machine == EM_AARCH64 && !rule->sets_return_address));
    return lacks ? rule : NULL;
}

/* Whether a frame pointer leads to the end of the stack, by calls that fit. If so, takes a step. */
static bool try_frame_pointer(struct cursor *cursor, const struct unwind_rule *rule,
                              uint64_t record)
{
    struct cursor first = *cursor;
    first.guessed = true;
    registers_set(&first.state.registers, first.state.processor->frame_pointer, record);
    enum step step = rule->cfa.base == first.state.processor->frame_pointer
                         ? follow_rule(&first.state, rule)
                         : unwind_by_frame_pointer(&first);
    struct cursor trial = first;
    for (int depth = 0; step == STEP_CALLER && depth < DEEPEST_TRIAL; depth++) {
        uint64_t caller = unwind_strip_signature(trial.maps, trial.state.registers.pc);
        if (calls_fit(trial.maps, caller, trial.address) == FIT_NONE)
            return false;
        trial.address = caller - 1;
        trial.exact = false;
        const struct mapping *mapping = maps_find(trial.maps, trial.address);
        step = mapping ? leave_by_registers(&trial, mapping) : STEP_LOST;
    }
    if (step != STEP_END || trial.address == cursor->address)
        return false;
    *cursor = first;
    return true;
}

/*
 * The record that an aarch64 leaf was left by is its caller's. That function is known if it was
 * called directly, and the place in it if it has just one call of the leaf.
 */
static void note_skipped_caller(struct cursor *cursor)
{
    const struct maps *maps = cursor->maps;
    uint64_t target = calls_target(maps, unwind_strip_signature(maps, cursor->state.registers.pc));
    const struct mapping *mapping = maps_find(maps, target);
    cursor->has_skipped = true;
    cursor->skipped = mapping && !is_stub(mapping, target) ? target : 0;

    struct extent rest = calls_function_at(maps, cursor->skipped);
    size_t calls = 0;
    for (enum fit fit; (fit = calls_next(maps, &rest, cursor->address));) {
        if (fit == FIT_EXACT)
            cursor->skipped = ++calls == 1 ? rest.start - 1 : target;
    }
}

/* Seeks the nearest frame record, and prefers one whose return address follows a call of this
 * function. */
static enum step leave_by_search(struct cursor *cursor, const struct unwind_rule *rule)
{
    uint8_t word = cursor->state.processor->word_size;
    bool is_own_record = rule->cfa.base == cursor->state.processor->frame_pointer;
    for (enum fit least = is_own_record ? FIT_EXACT : FIT_TAIL_CALL; least > FIT_NONE; least--) {
        struct thread_state state = cursor->state;
        uint64_t caller = 0;
        for (uint64_t record = cursor_stack_pointer(cursor);
             thread_state_read(&state, record + word, &caller); record += word) {
            if (calls_fit(cursor->maps, unwind_strip_signature(cursor->maps, caller),
                          cursor->address) < least ||
                !try_frame_pointer(cursor, rule, record))
                continue;
            if (!is_own_record)
                note_skipped_caller(cursor);
            return STEP_CALLER;
        }
    }
    return STEP_LOST;
}

static enum step leave_frame(struct cursor *cursor, const struct mapping *mapping)
{
    const struct unwind_rule *rule = rule_that_lacks_register(cursor, mapping);
    return rule ? leave_by_search(cursor, rule) : leave_by_registers(cursor, mapping);
}

enum step unwind_step(struct cursor *cursor)
{
    const struct mapping *mapping = maps_find(cursor->maps, cursor->address);
    return mapping ? leave_frame(cursor, mapping) : STEP_LOST;
}

/* The whole stack */

struct walk {
    struct cursor cursor;
    struct address_list *out;
    size_t certain; /* the frames in `out` that were found without a guess */
    bool in_vdso;   /* the last frame was */
    bool is_precise;
    struct register_list *registers; /* or NULL */
};

static void add_address(struct walk *walk, uint64_t address)
{
    ARRAY_PUSH(*walk->out, address);
    while (walk->registers && walk->registers->count < walk->out->count)
        ARRAY_PUSH(*walk->registers, walk->cursor.state.registers);
}

static bool is_arm64_signal(const struct walk *walk, const struct mapping *mapping)
{
    if (walk->cursor.state.processor->machine != EM_AARCH64 || mapping->dso->kind != DSO_VDSO)
        return false;
    /* The vdso calls nothing outside itself, so a return into it is a signal handler's. */
    return walk->cursor.exact ? is_in_arm64_trampoline(&walk->cursor) : !walk->in_vdso;
}

/* Adds the frame that the last step led to, and takes the next. */
static enum step add_frame(struct walk *walk, bool exact)
{
    struct cursor *cursor = &walk->cursor;
    uint64_t pc = cursor->state.registers.pc;
    if (!exact && cursor->state.processor->machine == EM_AARCH64)
        pc = unwind_strip_signature(cursor->maps, pc);
    uint64_t address = exact ? pc : pc - 1;
    const struct mapping *mapping = maps_find(cursor->maps, address);
    if (!mapping)
        return STEP_LOST;

    if (walk->registers)
        ARRAY_PUSH(*walk->registers, cursor->state.registers);
    uint64_t top = cursor_stack_pointer(cursor);
    bool is_doubtful = cursor->guessed;
    uint64_t shown = cursor->is_vague ? calls_function_at(cursor->maps, address).start : address;
    cursor->address = address;
    cursor->exact = exact;
    cursor->is_vague = cursor->has_skipped = cursor->state.outgrown = false;
    enum step step = STEP_LOST;
    if (is_arm64_signal(walk, mapping))
        step = leave_arm64_signal(&cursor->state);
    else
        step = walk->is_precise ? unwind_x86_executed(cursor) : leave_frame(cursor, mapping);
    walk->in_vdso = mapping->dso->kind == DSO_VDSO;
    walk->is_precise = false;

    /* No call came from a trampoline: its address is its start. */
    ARRAY_PUSH(*walk->out, step == STEP_INTERRUPTED ? pc : shown);
    walk->certain = is_doubtful ? walk->certain : walk->out->count;
    if (cursor->has_skipped)
        add_address(walk, cursor->skipped);
    if (step == STEP_CALLER && is_doubtful && !exact && !calls_fit(cursor->maps, pc, address))
        return STEP_LOST;
    if (step == STEP_CALLER && cursor_stack_pointer(cursor) + exact <= top)
        return STEP_LOST; /* it would go round in circles */
    return step;
}

enum unwind_end unwind(const struct unwind_source *source, const struct maps *maps,
                       struct address_list *out)
{
    struct walk walk = {.cursor = {.state = source->state, .maps = maps},
                        .out = out,
                        .is_precise = source->is_precise,
                        .registers = source->registers};
    struct cursor *cursor = &walk.cursor;
    size_t first = out->count;
    cursor->sampled_frame_pointer = cursor_frame_pointer(cursor);
    enum step step = STEP_INTERRUPTED;
    while (step <= STEP_INTERRUPTED && out->count - first < MOST_FRAMES)
        step = add_frame(&walk, step == STEP_INTERRUPTED);
    if (out->count == first)
        ARRAY_PUSH(*out, source->state.registers.pc);

    enum unwind_end end = UNWIND_WHOLE;
    if (step == STEP_OTHER_STACK) {
        end = unwind_go_join(cursor, source->chain, out);
    } else if (step != STEP_END) {
        end = cursor->state.outgrown ? UNWIND_OUTGROWN : UNWIND_LOST;
        /* A guess stands only if sound frames follow it to the end of the stack or of its copy. */
        if (cursor->guessed &&
            (end == UNWIND_LOST || out->count < walk.certain + CONFIRMING_FRAMES))
            out->count = walk.certain;
    }
    return end;
}

bool unwind_is_frameless(const struct maps *maps, uint64_t pc, uint64_t link, uint64_t saved)
{
    const struct mapping *mapping = maps_find(maps, pc);
    if (!mapping)
        return false;
    const struct unwind_rule *rule = binary_rule(dso_binary(mapping->dso), pc + mapping->bias);
    if (rule && !rule->sets_return_address)
        return !rule->is_outermost;
    /* A prologue saves the link register some instructions before it sets the frame pointer. */
    return (!rule && is_stub(mapping, pc)) || lacks_record(maps, pc, link, saved);
}

uint64_t unwind_strip_signature(const struct maps *maps, uint64_t address)
{
    /* It takes the bits above the address space, whose size the kernel was configured with. */
    static const unsigned sizes[] = {52, 48, 47, 42, 39};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        uint64_t bare = address & ((UINT64_C(1) << sizes[i]) - 1);
        if (maps_find(maps, bare - 1))
            return bare;
    }
    return address;
}
