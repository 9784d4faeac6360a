#include "formats/perf_data/stacks.h"

#include <inttypes.h>
#include <stdio.h>

/* perf's numbers for registers. */
enum {
    X86_IP = 8,
    X86_R8 = 16,
    X86_FIRST_TWELVE = 0xfff,
    X86_SEGMENTS = 0xf000, /* which it leaves out on x86-64 */
    ARM64_LR = 30,
    ARM64_PC = 32,
};

uint16_t machine_of(const char *architecture, uint64_t registers)
{
    struct span name = span_of(architecture);
    if (span_is(name, "aarch64") || span_is(name, "arm64") ||
        (!architecture && (registers >> ARM64_PC & 1 || registers == 1U << ARM64_LR)))
        return EM_AARCH64;
    if (span_is(name, "x86_64") ||
        (!architecture && (registers & (X86_SEGMENTS | X86_FIRST_TWELVE)) == X86_FIRST_TWELVE))
        return EM_X86_64;
    return name.length == 4 && name.data[0] == 'i' && span_ends(name, "86") ? EM_386 : 0;
}

/* Registers */

static const struct processor *processor_for(const struct stack_maker *maker,
                                             const struct stack_source *source)
{
    uint16_t machine =
        maker->machine ? maker->machine : machine_of(NULL, source->attributes->user_registers);
    if (source->sample->register_abi == REGISTERS_ABI_32)
        machine = machine == EM_X86_64 || machine == EM_386 ? EM_386 : 0;
    return processor_of(machine);
}

/* DWARF's number for perf's; REGISTERS if it has none. */
static unsigned dwarf_number(uint16_t machine, unsigned number)
{
    /* perf has ax, bx, cx, dx, si, di, bp and sp. */
    static const uint8_t of_x86_64[] = {0, 3, 2, 1, 4, 5, 6, 7};
    static const uint8_t of_i386[] = {0, 3, 1, 2, 6, 7, 5, 4};
    if (machine == EM_AARCH64)
        return MIN(number, REGISTERS);
    if (number < X86_IP)
        return (machine == EM_386 ? of_i386 : of_x86_64)[number];
    return machine == EM_X86_64 && number >= X86_R8 && number < X86_R8 + 8 ? number - 8 : REGISTERS;
}

static struct registers read_registers(const struct stack_source *source,
                                       const struct processor *processor)
{
    struct registers registers = {0};
    uint64_t left = source->attributes->user_registers;
    for (size_t i = 0; i < word_count(source->sample->registers); i++, left &= left - 1) {
        unsigned number = (unsigned)__builtin_ctzll(left);
        unsigned target = dwarf_number(processor->machine, number);
        uint64_t value = word_at(source->sample->registers, i);
        if (number == (processor->machine == EM_AARCH64 ? ARM64_PC : X86_IP))
            registers.pc = value;
        if (target < REGISTERS) {
            registers.values[target] = value;
            registers.known |= 1U << target;
        }
    }
    return registers;
}

/* Frames */

/* `maps` may be NULL, for code of which nothing is known. */
static inline void add_address(struct stack_maker *maker, const struct maps *maps, uint64_t address,
                               unsigned flags)
{
    struct site site =
        sites_find(&maker->sites, maps ? maps_find(maps, address) : NULL, address, flags);
    size_t count = site.count;
    /* A function whose start was inlined into its caller would appear twice. */
    if (maker->after_fragment && count > 1) {
        const struct frames *frames = &maker->sites.namer.context->builder->profile.frames;
        struct span fragment = frames_name(frames, ARRAY_LAST(maker->frames));
        count -= span_equal(frames_name(frames, site_frame(&maker->sites, site, count - 1)),
                            span_head(fragment, span_find(fragment, ".part.")));
    }
    while (site.is_located && maker->locations.count < maker->frames.count)
        ARRAY_PUSH(maker->locations, NO_LOCATION);
    while (count-- > 0) {
        ARRAY_PUSH(maker->frames, site_frame(&maker->sites, site, count));
        if (site.is_located)
            ARRAY_PUSH(maker->locations, site_location(site, count));
    }
    maker->after_fragment = site.is_fragment;
}

static const struct maps *maps_for(const struct stack_maker *maker,
                                   const struct stack_source *source, unsigned mode)
{
    if (mode == MODE_KERNEL)
        return &maker->tasks->kernel;
    return mode < MODE_HYPERVISOR ? tasks_maps(maker->tasks, source->task) : NULL;
}

static unsigned flags_for(const struct stack_maker *maker, const struct stack_source *source,
                          bool unwound)
{
    enum inlining inlining = maker->sites.namer.context->options->inlining;
    bool inlines = inlining == INLINE_ALWAYS || (inlining == INLINE_UNWOUND && unwound);
    return (inlines ? SITE_INLINES : 0U) | (source->task->java ? SITE_JAVA : 0U);
}

/* A leaf on aarch64 often saves no frame pointer, so a chain lacks its caller. */
static void add_link_register(struct stack_maker *maker, const struct stack_source *source,
                              uint64_t leaf, uint64_t next, unsigned flags)
{
    const struct processor *processor = processor_for(maker, source);
    if (!processor || processor->machine != EM_AARCH64)
        return;
    const struct maps *maps = tasks_maps(maker->tasks, source->task);
    struct registers registers = read_registers(source, processor);
    uint64_t link = registers.values[ARM64_LR];
    if (registers.known >> ARM64_LR & 1 && unwind_is_frameless(maps, leaf, link, next))
        add_address(maker, maps, unwind_strip_signature(maps, link), flags | SITE_RETURN);
}

/* The mode that a marker in a chain stands for; 0 if it is junk that looks like one. */
static unsigned mode_of_marker(uint64_t marker)
{
    if (marker == CONTEXT_KERNEL)
        return MODE_KERNEL;
    if (marker == CONTEXT_USER || marker == CONTEXT_USER_DEFERRED)
        return MODE_USER;
    return marker == CONTEXT_HYPERVISOR || marker == CONTEXT_GUEST ||
                   marker == CONTEXT_GUEST_KERNEL || marker == CONTEXT_GUEST_USER
               ? MODE_HYPERVISOR
               : 0;
}

/* Whether the kernel frame that was added last is where an interrupt or a fault came in. */
static bool follows_exception(const struct stack_maker *maker)
{
    const struct frames *frames = &maker->sites.namer.context->builder->profile.frames;
    struct span name = frames_name(frames, ARRAY_LAST(maker->frames));
    return span_starts(name, "asm_") || span_starts(name, "el1") ||
           span_contains(name, "interrupt") || span_starts(name, "ret_from_") ||
           span_contains(name, "page_fault");
}

static void add_caller(struct stack_maker *maker, const struct maps *maps, uint64_t address,
                       unsigned flags)
{
    if (maps != &maker->tasks->kernel) {
        bool may_be_signed = maps && maker->machine == EM_AARCH64 && address >> 39;
        add_address(maker, maps, may_be_signed ? unwind_strip_signature(maps, address) : address,
                    flags | SITE_RETURN);
        return;
    }
    /* The kernel's code is not at hand to tell a return address from an interrupted one. */
    struct site site =
        sites_find(&maker->sites, maps_find(maps, address), address, flags | SITE_RETURN);
    if (site.is_ambiguous && follows_exception(maker))
        add_address(maker, maps, address, flags);
    else
        ARRAY_PUSH(maker->frames, site_frame(&maker->sites, site, 0));
}

static void add_chain(struct stack_maker *maker, const struct stack_source *source,
                      struct span chain, unsigned mode)
{
    unsigned flags = flags_for(maker, source, false);
    const struct maps *maps = maps_for(maker, source, mode);
    bool first = true;
    bool in_user_part = false;
    for (size_t i = 0; i < word_count(chain); i++) {
        uint64_t address = word_at(chain, i);
        if (address >= FIRST_CONTEXT) {
            /* The user's part is the last, so what looks like a marker in it is junk. */
            mode = in_user_part ? 0 : mode_of_marker(address);
            if (mode == 0 || address == CONTEXT_USER_DEFERRED)
                return;
            maps = maps_for(maker, source, mode);
            first = true;
        } else if (first) {
            add_address(maker, maps, address, flags);
            if (mode == MODE_USER && source->sample->registers.length)
                add_link_register(maker, source, address,
                                  i + 1 < word_count(chain) ? word_at(chain, i + 1) : 0, flags);
            in_user_part = mode == MODE_USER;
            first = false;
        } else {
            add_caller(maker, maps, address, flags);
        }
    }
}

static void mark_cut(struct stack_maker *maker, enum unwind_end end)
{
    struct reader_context *context = maker->sites.namer.context;
    reader_recording(context)->stacks.outgrown += end == UNWIND_OUTGROWN;
    reader_recording(context)->stacks.lost += end == UNWIND_LOST;
    ARRAY_PUSH(maker->frames, reader_frame(context, SPAN(TRUNCATED_NAME), SPAN(""), KIND_PROCESS));
}

static void add_python_site(struct stack_maker *maker, uint64_t address)
{
    struct python_site site =
        python_sites_name(&maker->python.sites, maker->sites.namer.context, address);
    while (maker->locations.count < maker->frames.count)
        ARRAY_PUSH(maker->locations, NO_LOCATION);
    ARRAY_PUSH(maker->frames, site.frame);
    ARRAY_PUSH(maker->locations, site.location);
    maker->after_fragment = false;
}

static void add_addresses(struct stack_maker *maker, const struct stack_source *source,
                          enum unwind_end end)
{
    const struct maps *maps = tasks_maps(maker->tasks, source->task);
    unsigned flags = flags_for(maker, source, true);
    for (size_t i = 0; i < maker->addresses.count; i++) {
        if (is_python_site(maker->addresses.items[i]))
            add_python_site(maker, maker->addresses.items[i]);
        else
            add_address(maker, maps, maker->addresses.items[i], flags);
    }
    if (end != UNWIND_WHOLE)
        mark_cut(maker, end);
}

/* Without its marker. */
static struct span user_part(const struct stack_source *source)
{
    struct span chain = source->deferred_chain;
    if (chain.length == 0)
        chain = span_from(source->sample->chain, chain_kernel_part(source->sample->chain).length);
    if (word_count(chain) > 0 && word_at(chain, 0) == CONTEXT_USER_DEFERRED)
        return SPAN("");
    bool is_marked = word_count(chain) > 0 && word_at(chain, 0) == CONTEXT_USER;
    return span_from(chain, is_marked ? sizeof(uint64_t) : 0);
}

static bool can_unwind(const struct stack_maker *maker, const struct stack_source *source)
{
    const struct perf_sample *sample = source->sample;
    if (sample->registers.length == 0)
        return false;
    /* simpleperf keeps the fields of a stack that it has unwound, and empties them. */
    if (user_part(source).length)
        return sample->stack.length && processor_for(maker, source);
    /* In the kernel, a thread has no stack to copy while it is being replaced or ended. */
    return sample->stack.length || (sample->stack_room && source->mode == MODE_USER);
}

static enum unwind_end add_python_calls(struct stack_maker *maker,
                                        const struct stack_source *source,
                                        struct thread_state state, enum unwind_end end)
{
    struct reader_context *context = maker->sites.namer.context;
    struct python_sample sample = {.maps = tasks_maps(maker->tasks, source->task),
                                   .state = state,
                                   .end = end,
                                   .has_calls = source->has_python_chain,
                                   .calls = user_part(source),
                                   .pid = context->copies ? source->task->pid : 0,
                                   .notes = context->saved};
    return python_stacks_merge(&maker->python, &sample, &maker->addresses);
}

/* The first address stays if nothing else would, so that the stack's end is saved with it. */
static void drop_first_module(struct address_list *addresses, const struct maps *maps)
{
    const struct mapping *own = maps_find(maps, addresses->items[0]);
    size_t kept = 0;
    for (size_t i = 0; i < addresses->count; i++) {
        if (maps_find(maps, addresses->items[i]) != own)
            addresses->items[kept++] = addresses->items[i];
    }
    addresses->count = MAX(kept, 1);
}

/* Fills the maker's addresses. */
static enum unwind_end unwind_copy(struct stack_maker *maker, const struct stack_source *source)
{
    struct unwind_source thread = {.state = {.processor = processor_for(maker, source),
                                             .stack = source->sample->stack,
                                             .gap = source->sample->gap},
                                   .chain = source->has_python_chain ? SPAN("") : user_part(source),
                                   .is_precise = source->is_precise && source->mode == MODE_USER};
    struct thread_state *state = &thread.state;
    if (!state->processor) {
        if (source->mode == MODE_USER)
            ARRAY_PUSH(maker->addresses, source->sample->ip);
        return UNWIND_LOST;
    }
    state->registers = read_registers(source, state->processor);
    state->stack_start = state->registers.values[state->processor->stack_pointer];
    maker->python.registers.count = 0;
    thread.registers = python_stacks_are_wanted(&maker->python) ? &maker->python.registers : NULL;
    enum unwind_end end =
        unwind(&thread, tasks_maps(maker->tasks, source->task), &maker->addresses);
    if (source->is_of_heap)
        drop_first_module(&maker->addresses, tasks_maps(maker->tasks, source->task));
    return thread.registers ? add_python_calls(maker, source, *state, end) : end;
}

/* The same from a chain that holds them. */
static enum unwind_end take_own_chain(struct stack_maker *maker, const struct stack_source *source)
{
    struct span chain = user_part(source);
    for (size_t i = 0; i < word_count(chain); i++)
        ARRAY_PUSH(maker->addresses, word_at(chain, i));
    uint64_t last = maker->addresses.count ? ARRAY_LAST(maker->addresses) : 0;
    if (last != MARK_OUTGROWN && last != MARK_LOST)
        return UNWIND_WHOLE;
    maker->addresses.count--;
    return last == MARK_LOST ? UNWIND_LOST : UNWIND_OUTGROWN;
}

/* Stacks */

void stack_name_task(struct stack_maker *maker, struct task *task)
{
    struct reader_context *context = maker->sites.namer.context;
    if (task->root != NO_ID)
        return;
    char nameless[sizeof ":-2147483648"];
    snprintf(nameless, sizeof nameless, ":%" PRId32, task->tid);
    struct span comm =
        task->comm == NO_ID ? span_of(nameless) : strings_text(&maker->tasks->comms, task->comm);
    int64_t pid = task->pid < 0 ? NO_PID : task->pid;
    int64_t tid = task->tid < 0 ? NO_PID : task->tid;
    uint32_t frame = perf_name_process(&maker->sites.namer, comm, pid, tid);
    task->thread = reader_thread(context, comm, pid, tid);
    task->root = frame == NO_ID ? ROOT_STACK : reader_child(context, ROOT_STACK, frame);
    task->java = span_starts(comm, "java");
}

bool stack_make(struct stack_maker *maker, struct stack_source source, uint32_t *stack)
{
    struct reader_context *context = maker->sites.namer.context;
    const struct perf_sample *sample = source.sample;
    maker->frames.count = maker->locations.count = maker->addresses.count = 0;
    maker->after_fragment = false;

    stack_name_task(maker, source.task);
    if (stack_is_of_stop(&source)) {
        *stack = source.task->root;
        return true;
    }
    if (stack_is_unsampled(&source)) {
        *stack = reader_child(context, source.task->root,
                              reader_frame(context, SPAN(UNSAMPLED_NAME), SPAN(""), KIND_PROCESS));
        return true;
    }

    bool unwinds = source.has_own_chain || can_unwind(maker, &source);
    if (unwinds)
        maker->end = (source.has_own_chain ? take_own_chain : unwind_copy)(maker, &source);
    add_chain(maker, &source, unwinds ? chain_kernel_part(sample->chain) : sample->chain,
              source.mode);
    if (unwinds)
        add_addresses(maker, &source, maker->end);
    else
        add_chain(maker, &source, source.deferred_chain, MODE_USER);
    if (maker->frames.count == 0 && source.attributes->fields & FIELD_IP)
        add_address(maker, maps_for(maker, &source, source.mode), sample->ip,
                    flags_for(maker, &source, false));

    enum callers *callers = &reader_recording(context)->stacks.callers;
    if (unwinds || source.attributes->fields & FIELD_CALLCHAIN)
        *callers = MAX(*callers, unwinds ? CALLERS_UNWOUND : CALLERS_UNCHECKED);
    if (!reader_check_depth(context, maker->frames.count + 1))
        return false;
    *stack = reader_stack_at(context, source.task->root, &maker->frames, &maker->locations);
    return true;
}

void stack_maker_free(struct stack_maker *maker)
{
    sites_free(&maker->sites);
    python_stacks_free(&maker->python);
    ARRAY_FREE(maker->frames);
    ARRAY_FREE(maker->locations);
    ARRAY_FREE(maker->addresses);
}
