#include "formats/perf_data/python_stacks.h"

#include "base/number.h"
#include "formats/perf_data/layout.h"
#include "formats/perf_data/notes.h"
#include "symbols/python/interpreter.h"

/* A path and a version follow. */
#define FILE_MARK "ncflame python file"

/* Those from ROLE_INTERNAL on are the interpreter's own. */
enum role {
    ROLE_FOREIGN,
    ROLE_TRAMPOLINE, /* of -X perf, or other code that was made at run time */
    ROLE_INTERNAL,
    ROLE_COLLECTOR,
    ROLE_EVALUATOR,
};

/* Notes */

void python_append_file_note(struct buffer *out, struct span path, unsigned version)
{
    struct number digits = format_decimal(version, 0);
    struct span fields[] = {SPAN(FILE_MARK), path, span_of(digits.text)};
    notes_append(out, fields, COUNT_OF(fields));
}

bool python_stacks_read_note(struct python_stacks *python, struct span body)
{
    struct span rest = body;
    if (!span_is(span_take_field(&rest, '\0'), FILE_MARK))
        return python_sites_read(&python->sites, body);
    struct span path = span_take_field(&rest, '\0');
    uint64_t version = 0;
    span_to_u64(span_take_field(&rest, '\0'), &version);
    if (version <= NEWEST_PYTHON && python_layout_of((unsigned)version) &&
        strings_intern(&python->paths, path) == python->files.count)
        ARRAY_PUSH(python->files, (struct python_file){.version = (uint8_t)version,
                                                       .is_whole = python_is_whole_file(path)});
    return true;
}

void python_stacks_free(struct python_stacks *python)
{
    for (size_t i = 0; i < python->files.count; i++) {
        id_map_free(&python->files.items[i].roles);
        free(python->files.items[i].slots);
    }
    python_sites_free(&python->sites);
    strings_free(&python->paths);
    python_codes_free(&python->codes);
    ARRAY_FREE(python->files);
    ARRAY_FREE(python->registers);
    ARRAY_FREE(python->frames);
    ARRAY_FREE(python->calls);
    ARRAY_FREE(python->merged);
}

/* Native frames */

/* The stack in hand. */
struct merging {
    struct python_stacks *python;
    const struct python_sample *sample;
    const struct address_list *addresses;
    struct python_file *file; /* or NULL, if no frame is in an interpreter */
    size_t evaluators;
    bool has_trampolines;
    bool is_cut;
    uint32_t outer_calls; /* the first of those whose native frames the copy did not reach */
};

static struct span symbol_at(const struct mapping *mapping, uint64_t address)
{
    return span_of(mapping ? dso_symbol(mapping->dso, address + mapping->bias, &(bool){0}) : NULL);
}

static enum role judge(const struct python_file *file, const struct mapping *mapping,
                       uint64_t address)
{
    struct span name = symbol_at(mapping, address);
    if (python_is_evaluator(dso_binary(mapping->dso), address + mapping->bias))
        return ROLE_EVALUATOR;
    if (python_is_collector(dso_binary(mapping->dso), address + mapping->bias))
        return ROLE_COLLECTOR;
    return file->is_whole || span_starts(name, "Py") || span_starts(name, "_Py") ? ROLE_INTERNAL
                                                                                 : ROLE_FOREIGN;
}

static enum role role_of(struct merging *merging, uint64_t address)
{
    const struct mapping *mapping = maps_find(merging->sample->maps, address);
    if (!mapping || mapping->dso->kind != DSO_FILE)
        return mapping && mapping->dso->kind == DSO_JIT ? ROLE_TRAMPOLINE : ROLE_FOREIGN;
    struct span path = span_of(mapping->dso->mapped.path);
    uint32_t index = strings_find(&merging->python->paths, path);
    if (index == NO_ID) /* the program of a shared interpreter only starts it */
        return python_is_whole_file(path) ? ROLE_INTERNAL : ROLE_FOREIGN;
    struct python_file *file = merging->file = &merging->python->files.items[index];
    uint32_t role = id_map_get(&file->roles, mapping->dso->index, address + mapping->bias);
    if (role == NO_ID) {
        role = judge(file, mapping, address);
        id_map_set(&file->roles, mapping->dso->index, address + mapping->bias, role);
    }
    return role;
}

static bool is_in_libc(const struct merging *merging, size_t index)
{
    const struct mapping *mapping =
        maps_find(merging->sample->maps, merging->addresses->items[index]);
    struct span name = span_basename(span_of(mapping ? mapping->dso->mapped.path : NULL));
    return span_starts(name, "libc.") || span_starts(name, "libc-2") ||
           span_starts(name, "libpthread") || span_starts(name, "ld-musl");
}

static void find_roles(struct merging *merging)
{
    struct python_stacks *python = merging->python;
    python->frames.count = python->calls.count = 0;
    for (size_t i = 0; i < merging->addresses->count; i++) {
        enum role role = role_of(merging, merging->addresses->items[i]);
        /* Other code that was made at run time, such as Numba's, calls no evaluator. */
        if (role == ROLE_TRAMPOLINE &&
            (i == 0 || python->frames.items[i - 1].role != ROLE_EVALUATOR))
            role = ROLE_FOREIGN;
        merging->evaluators += role == ROLE_EVALUATOR;
        merging->has_trampolines |= role == ROLE_TRAMPOLINE;
        ARRAY_PUSH(python->frames, (struct native_frame){.role = (uint8_t)role});
    }
}

/* What only starts the interpreter or one of its threads counts as part of it. */
static void claim_start_up(struct merging *merging)
{
    struct native_frame *frames = merging->python->frames.items;
    size_t claimed = merging->python->frames.count;
    for (size_t i = claimed; i-- > 0 && merging->sample->end == UNWIND_WHOLE;) {
        if (frames[i].role == ROLE_FOREIGN && !is_in_libc(merging, i))
            return;
        while (frames[i].role != ROLE_FOREIGN && claimed > i + 1)
            frames[--claimed].role = ROLE_INTERNAL;
        if (frames[i].role > ROLE_INTERNAL)
            return;
    }
}

/* Of the frame at an index; the highest address if that was not unwound. */
static uint64_t stack_pointer_of(const struct merging *merging, size_t index)
{
    const struct register_list *list = &merging->python->registers;
    return index < MIN(list->count, merging->addresses->count)
               ? list->items[index].values[merging->sample->state.processor->stack_pointer]
               : UINT64_MAX;
}

/* Placing calls */

/* Gives a frame the calls that no other has yet. */
static void assign_calls(struct merging *merging, size_t index)
{
    struct native_frame *frame = &merging->python->frames.items[index];
    uint32_t count = (uint32_t)merging->python->calls.count;
    frame->first_call = frame->call_count ? frame->first_call : merging->outer_calls;
    frame->call_count = count - frame->first_call;
    merging->outer_calls = count;
}

/* False if an address lies in no frame of the interpreter, as where coroutines switch stacks. */
static bool place_by_anchors(struct merging *merging, struct span words)
{
    struct python_stacks *python = merging->python;
    size_t index = 0;
    for (size_t i = 0; i < word_count(words); i++) {
        uint64_t word = word_at(words, i);
        if (is_python_site(word)) {
            ARRAY_PUSH(python->calls, word);
            continue;
        }
        while (index + 1 < python->frames.count && stack_pointer_of(merging, index + 1) <= word)
            index++;
        if (index + 1 == python->frames.count && merging->sample->end != UNWIND_WHOLE)
            continue;
        if (python->frames.items[index].role < ROLE_INTERNAL)
            return false;
        assign_calls(merging, index);
    }
    return true;
}

/* The innermost evaluator lacks its call as it starts and ends. */
static bool place_by_count(struct merging *merging, struct span words)
{
    struct python_stacks *python = merging->python;
    size_t count = word_count(words);
    bool is_whole = merging->sample->end == UNWIND_WHOLE;
    if (merging->evaluators > count + 1 || (is_whole && merging->evaluators < count))
        return false;
    bool passes_one = merging->evaluators > count;
    size_t next = 0;
    for (size_t i = 0; i < python->frames.count; i++) {
        if (python->frames.items[i].role != ROLE_EVALUATOR)
            continue;
        if (!passes_one) {
            ARRAY_PUSH(python->calls, word_at(words, next++));
            assign_calls(merging, i);
        }
        passes_one = false;
    }
    while (next < count)
        ARRAY_PUSH(python->calls, word_at(words, next++));
    return true;
}

static bool place_given_calls(struct merging *merging)
{
    struct span words = merging->sample->calls;
    size_t count = word_count(words);
    merging->is_cut = count && word_at(words, count - 1) == MARK_OUTGROWN;
    words = span_head(words, (count - merging->is_cut) * sizeof(uint64_t));
    return merging->file->version >= PYTHON_INLINES_CALLS ? place_by_anchors(merging, words)
                                                          : place_by_count(merging, words);
}

static struct evaluator_frame evaluator_at(const struct merging *merging, size_t index)
{
    struct evaluator_frame frame = {
        python_layout_of(merging->file->version), merging->sample->pid, merging->sample->state,
        stack_pointer_of(merging, index + 1) - stack_pointer_of(merging, index)};
    frame.state.registers = merging->python->registers.items[index];
    return frame;
}

/* Where the sampler could not look, the copy of the stack may tell. The rest is marked. */
static void find_calls_in_copy(struct merging *merging)
{
    struct python_stacks *python = merging->python;
    struct python_file *file = merging->file;
    bool may_read = merging->sample->pid && file->version < PYTHON_INLINES_CALLS;
    if (may_read && !file->slots)
        file->slots = allocate(1, sizeof *file->slots);
    python->calls.count = merging->outer_calls = 0;
    for (size_t i = python->frames.count; i-- > 1 && may_read;) {
        if (python->frames.items[i].role == ROLE_EVALUATOR &&
            stack_pointer_of(merging, i + 1) != UINT64_MAX)
            python_slots_learn(file->slots, &python->codes, evaluator_at(merging, i));
    }
    for (size_t i = 0; i < python->frames.count; i++) {
        python->frames.items[i].call_count = 0;
        if (python->frames.items[i].role != ROLE_EVALUATOR)
            continue;
        const struct python_code *code =
            may_read && stack_pointer_of(merging, i + 1) != UINT64_MAX
                ? python_slots_find(file->slots, &python->codes, evaluator_at(merging, i))
                : NULL;
        ARRAY_PUSH(python->calls,
                   code ? python_sites_add(&python->sites, code, 0, merging->sample->notes)
                        : python_mark(PYTHON_UNNAMED));
        assign_calls(merging, i);
    }
}

/* The result */

static void add(struct address_list *out, uint64_t address)
{
    if (address != python_mark(PYTHON_UNNAMED) || !out->count || ARRAY_LAST(*out) != address)
        ARRAY_PUSH(*out, address);
}

/* The interpreter waits on a condition only for the GIL, and builds its locks on semaphores. */
static void add_kind_of_wait(struct merging *merging, uint64_t callee)
{
    struct span name = symbol_at(maps_find(merging->sample->maps, callee), callee);
    if (span_contains(name, "pthread_cond_") && span_contains(name, "wait"))
        add(&merging->python->merged, python_mark(PYTHON_GIL));
    else if (span_contains(name, "sem_") && span_contains(name, "wait"))
        add(&merging->python->merged, python_mark(PYTHON_LOCK));
}

static void merge(struct merging *merging)
{
    struct python_stacks *python = merging->python;
    const struct native_frame *frames = python->frames.items;
    struct address_list *out = &python->merged;
    size_t outermost = 0;
    out->count = 0;
    for (size_t i = 0; i < python->frames.count; i++) {
        if (frames[i].role == ROLE_FOREIGN)
            add(out, merging->addresses->items[i]);
        else if (i > 0 && frames[i - 1].role == ROLE_FOREIGN)
            add_kind_of_wait(merging, merging->addresses->items[i - 1]);
        if (frames[i].role == ROLE_COLLECTOR)
            add(out, python_mark(PYTHON_COLLECTOR));
        for (uint32_t k = 0; k < frames[i].call_count; k++)
            add(out, python->calls.items[frames[i].first_call + k]);
        outermost = frames[i].role == ROLE_FOREIGN ? outermost : out->count;
    }
    for (size_t i = merging->outer_calls; i < python->calls.count; i++)
        add(out, python->calls.items[i]);
    if (python->calls.count)
        return;
    ARRAY_PUSH(*out, 0);
    memmove(&out->items[outermost + 1], &out->items[outermost],
            (out->count - 1 - outermost) * sizeof *out->items);
    out->items[outermost] = python_mark(PYTHON_INTERPRETER);
}

enum unwind_end python_stacks_merge(struct python_stacks *python,
                                    const struct python_sample *sample,
                                    struct address_list *addresses)
{
    struct merging merging = {.python = python, .sample = sample, .addresses = addresses};
    find_roles(&merging);
    if (!merging.file || (merging.has_trampolines && !sample->has_calls))
        return sample->end;
    claim_start_up(&merging);
    if (!sample->has_calls || !place_given_calls(&merging))
        find_calls_in_copy(&merging);
    merge(&merging);
    struct address_list native = *addresses;
    *addresses = python->merged;
    python->merged = native;
    return merging.is_cut ? UNWIND_OUTGROWN : sample->end;
}
