#include "query/time/wait_list.h"

#include "base/id_map.h"
#include "query/idle.h"

enum {
    FURTHEST_LOOK_BACK = 1024 /* samples */
};

bool wait_list_check(const struct profile *profile, struct error *error)
{
    bool has_switches = false;
    for (size_t i = 0; i < profile->series.count; i++) {
        if (state_is_waiting(profile->series.items[i].state))
            return true;
        has_switches |= profile->series.items[i].state != STATE_NONE;
    }
    return FAIL(error, has_switches ? "no thread waited during the recording"
                                    : "no waits were recorded; use 'ncflame record --off-cpu'");
}

const struct sample *wait_of_trigger(const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    struct trigger trigger = analysis->selection.recording.trigger;
    if (trigger.kind != TRIGGER_WAIT || analysis->selection.inputs.count != 1)
        return NULL;
    for (struct selected at = {0}; timing_next(analysis, &at);) {
        const struct sample *sample = at.sample;
        if (state_is_waiting(timing_state(profile, sample)) && sample->thread != NO_ID &&
            (uint64_t)profile->threads.items[sample->thread].tid == trigger.tid &&
            sample->time < trigger.time && trigger.time <= sample_end(profile, sample))
            return sample;
    }
    return NULL;
}

void wait_path(struct frame_path *path, const struct analysis *analysis, uint32_t stack)
{
    const struct shape *shape = &analysis->shape;
    /* A filter that is meant for the waits may leave nothing of a waker, which then stays whole. */
    bool whole = stack >= shape->stack_count || shape->dropped_by[stack];
    path->count = 0;
    for (uint32_t id = whole ? stack : shape_end(shape, stack); id != ROOT_STACK;) {
        const struct stack_node *node = stacks_at(shape->stacks, id);
        if (whole && node->label < analysis_frames(analysis)->base_frames)
            ARRAY_PUSH(*path, node->label);
        else if (!whole && !shape->hidden[id])
            ARRAY_PUSH(*path, shape->frame_of[node->label]);
        id = whole ? node->parent : shape_caller(shape, id);
    }
}

size_t wait_place(const struct analysis *analysis, const struct frame_path *path)
{
    size_t in_kernel = NOT_FOUND;
    size_t in_library = NOT_FOUND;
    size_t in_script = NOT_FOUND;
    for (size_t i = 0; i < path->count; i++) {
        enum owner owner = analysis_owner(analysis, path->items[i]);
        if (owner == OWNER_USER)
            return i;
        enum frame_kind kind = frames_at(analysis_frames(analysis), path->items[i])->kind;
        if (kind == KIND_KERNEL)
            in_kernel = MIN(in_kernel, i);
        else if (kind == KIND_INTERPRETED)
            in_script = MIN(in_script, i);
        else if (owner == OWNER_SYSTEM)
            in_library = MIN(in_library, i);
    }
    if (in_script != NOT_FOUND)
        return in_script;
    return in_library == NOT_FOUND ? in_kernel : in_library;
}

/* ROOT_NAME if there is none. */
static uint32_t name_of_place(const struct analysis *analysis, uint32_t stack)
{
    struct frame_path path = {0};
    wait_path(&path, analysis, stack);
    size_t place = wait_place(analysis, &path);
    uint32_t frame = place < path.count ? path.items[place] : ROOT_FRAME;
    ARRAY_FREE(path);
    return frames_at(analysis_frames(analysis), frame)->name;
}

struct span wait_place_name(const struct analysis *analysis, uint32_t stack)
{
    uint32_t name = name_of_place(analysis, stack);
    return name == ROOT_NAME ? SPAN("") : frames_text(analysis_frames(analysis), name);
}

/* The waker's interval that covers half of the wait, or NULL. Intervals are in order of their ends.
 */
static const struct sample *find_holdup(const struct profile *profile, const struct sample *wait,
                                        uint32_t thread)
{
    struct interval time = {wait->time, sample_end(profile, wait)};
    for (const struct sample *at = wait;
         at > profile->samples.items && wait - at < FURTHEST_LOOK_BACK;) {
        at--;
        struct interval other = {at->time, sample_end(profile, at)};
        if (timing_state(profile, at) == STATE_NONE)
            continue;
        if (other.to <= time.from)
            break;
        if (at->thread == thread && interval_overlap(other, time) > interval_length(time) / 2)
            return at;
    }
    return NULL;
}

/* The user's function that `inner` calls from the place of `outer`, if that is its outermost. */
static uint32_t own_callee(const struct analysis *analysis, const struct frame_path *outer,
                           const struct frame_path *inner)
{
    const struct frames *frames = analysis_frames(analysis);
    size_t place = wait_place(analysis, outer);
    if (place == NOT_FOUND || inner->count <= outer->count - place)
        return NO_ID;
    size_t shared = outer->count - place;
    for (size_t i = place + 1; i < outer->count; i++) {
        if (analysis_owner(analysis, outer->items[i]) == OWNER_USER)
            return NO_ID;
    }
    for (size_t i = 1; i <= shared; i++) {
        if (frames_at(frames, outer->items[outer->count - i])->name !=
            frames_at(frames, inner->items[inner->count - i])->name)
            return NO_ID;
    }
    uint32_t callee = inner->items[inner->count - shared - 1];
    return analysis_owner(analysis, callee) == OWNER_USER ? callee : NO_ID;
}

struct whereabouts wait_waker_place(const struct analysis *analysis, const struct sample *wait)
{
    const struct waker *waker = sample_waker(analysis->profile, wait);
    const struct sample *holdup = find_holdup(analysis->profile, wait, waker->thread);
    struct frame_path waking = {0};
    struct frame_path before = {0};
    wait_path(&waking, analysis, waker->stack);
    if (holdup)
        wait_path(&before, analysis, holdup->stack);
    uint32_t callee = own_callee(analysis, &waking, &before);
    ARRAY_FREE(waking);
    ARRAY_FREE(before);
    if (callee != NO_ID)
        return (struct whereabouts){" after ", frames_name(analysis_frames(analysis), callee)};
    struct span name = wait_place_name(analysis, waker->stack);
    return (struct whereabouts){name.length ? " in " : "", name};
}

static size_t count_hidden(const struct analysis *analysis)
{
    size_t count = 0;
    if (!costs_any(analysis->ledger.omitted[OMIT_IDLE]))
        return 0;
    for (struct selected at = {0}; selection_next(&analysis->selection, &at);)
        count += at.omission == OMIT_IDLE && at.side == SIDE_MAIN &&
                 state_is_waiting(timing_state(analysis->profile, at.sample));
    return count;
}

static struct time_window window_of(const struct analysis *analysis, const struct sample *wait)
{
    return analysis->selection.series[wait->series].window[SIDE_MAIN];
}

static int64_t run_queue_in(const struct analysis *analysis, const struct sample *wait)
{
    const struct profile *profile = analysis->profile;
    struct time_window window = window_of(analysis, wait);
    int64_t inside = sample_run_queue_within(profile, wait, MAX(window.from, wait->time),
                                             MAX(window.to, wait->time));
    return window.outside && inside != NO_TIME ? sample_run_queue(profile, wait) - inside : inside;
}

/* Adds what next_wait() leaves out, as few waits of a group are kept. */
static struct wait with_times(const struct analysis *analysis, struct wait wait)
{
    const struct sample *sample = &analysis->profile->samples.items[wait.sample];
    struct time_window window = window_of(analysis, sample);
    int64_t start = MAX(sample->time, window.from);
    if (window.outside)
        start = sample->time < window.from ? sample->time : MAX(sample->time, window.to);
    wait.start = timing_of(analysis->profile, sample).from + (start - sample->time);
    wait.run_queue = run_queue_in(analysis, sample);
    return wait;
}

/* What is worked out once for all waits. */
struct wait_facts {
    bool *idle;      /* by thread */
    unsigned *kinds; /* by stack, plus one; 0 until it is needed */
};

static struct wait_facts wait_facts_make(const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    struct wait_facts facts = {allocate(profile->threads.count, sizeof *facts.idle),
                               allocate(stacks_count(&profile->stacks), sizeof *facts.kinds)};
    if (!analysis->selection.hides_idle)
        idle_mark_threads(facts.idle, profile);
    return facts;
}

static void wait_facts_free(struct wait_facts *facts)
{
    free(facts->idle);
    free(facts->kinds);
}

static unsigned kind_of(struct wait_facts *facts, const struct profile *profile,
                        const struct sample *wait)
{
    if (timing_state(profile, wait) == STATE_PREEMPTED)
        return 0;
    if (!facts->kinds[wait->stack])
        facts->kinds[wait->stack] = wait_kind_of_stack(profile, wait->stack) + 1;
    return facts->kinds[wait->stack] - 1;
}

static bool next_wait(const struct analysis *analysis, struct wait_facts *facts,
                      struct selected *at, struct wait *wait)
{
    const struct profile *profile = analysis->profile;
    do {
        if (!timing_next(analysis, at))
            return false;
    } while (at->side != SIDE_MAIN || !state_is_waiting(timing_state(profile, at->sample)));

    const struct sample *sample = at->sample;
    *wait = (struct wait){.length = (int64_t)(at->weight / analysis->scale.weight_of_one),
                          .sample = (uint32_t)(sample - profile->samples.items),
                          .count = 1,
                          .kind = kind_of(facts, profile, sample)};

    /* A sleep that mostly waited for a CPU was not meant to last so long. */
    wait->is_intended =
        (wait->kind & (FRAME_WAIT_SLEEP | FRAME_WAIT_JOIN) || facts->idle[sample->thread]) &&
        run_queue_in(analysis, sample) <= wait->length / 2;
    return true;
}

static int compare_waits(const void *left, const void *right)
{
    const struct wait *a = left;
    const struct wait *b = right;
    int order = COMPARE(a->is_intended, b->is_intended);
    order = order ? order : COMPARE(b->length, a->length);
    order = order ? order : COMPARE(a->start, b->start);
    return order ? order : COMPARE(a->sample, b->sample);
}

void wait_list_build(struct wait_list *list, const struct analysis *analysis,
                     const struct search *search)
{
    struct wait_facts facts = wait_facts_make(analysis);
    struct wait wait;
    for (struct selected at = {0}; next_wait(analysis, &facts, &at, &wait);) {
        if (!search->active || search_in_stack(search, at.node))
            ARRAY_PUSH(*list, with_times(analysis, wait));
    }
    wait_facts_free(&facts);
    list->hidden = count_hidden(analysis);
    ARRAY_SORT(*list, compare_waits);
}

void wait_list_build_grouped(struct wait_list *list, const struct analysis *analysis)
{
    struct id_map groups = {0};
    uint32_t *places = allocate(calltree_count(&analysis->tree), sizeof *places); /* names + 1 */
    struct wait_facts facts = wait_facts_make(analysis);
    struct wait wait;
    for (struct selected at = {0}; next_wait(analysis, &facts, &at, &wait);) {
        if (!places[at.node])
            places[at.node] = name_of_place(analysis, at.sample->stack) + 1;
        uint64_t manner = ((uint64_t)wait.kind * 2 + wait.is_intended) * RUN_STATES +
                          timing_state(analysis->profile, at.sample);
        uint64_t key = (uint64_t)places[at.node] << 32 | manner;
        uint32_t group = id_map_get(&groups, at.sample->thread, key);
        if (group >= list->count) {
            id_map_set(&groups, at.sample->thread, key, (uint32_t)list->count);
            ARRAY_PUSH(*list, with_times(analysis, wait));
            continue;
        }
        wait.count = ++list->items[group].count;
        if (wait.length > list->items[group].length)
            list->items[group] = with_times(analysis, wait);
    }
    free(places);
    wait_facts_free(&facts);
    id_map_free(&groups);
    list->hidden = count_hidden(analysis);
    ARRAY_SORT(*list, compare_waits);
}
