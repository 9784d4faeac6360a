/* Random queries on random samples, against a computation that copies and edits every stack. */
#include "support.h"

#include <inttypes.h>
#include <math.h>

#include "cli/options.h"
#include "query/pattern.h"
#include "query/time/activity.h"
#include "query/time/tracks.h"

enum {
    SEEDS = 1500,
    MOST_STEPS = 6,
    MODULES = 3,
    THREADS = 4,
    IDLE_THREAD = 0,
    CPUS = 3,
    TICK = 1000000, /* times are whole milliseconds */

    /* Names are numbered: the functions, then these. */
    NAME_IDLE = RANDOM_NAMES,
    NAME_PROCESS,
    NAME_FIRST_MODULE,
    NAMES = NAME_FIRST_MODULE + MODULES,
};

struct plain_stack {
    uint32_t names[RANDOM_DEPTH + 1];
    uint32_t depth;
};

struct plain_sample {
    struct plain_stack stack; /* as the steps leave it, which may be reversed */
    uint64_t weight;          /* 0 once it has been dropped */
    uint32_t thread;
    uint32_t cpu;
    int64_t time;
    bool other_event;
};

struct subject {
    struct random random;
    struct plain_sample samples[RANDOM_STACKS];
    uint32_t count;
    bool reversed;
    struct query query;
    uint64_t dropped[MOST_STEPS];
    struct arena texts;
    struct fixture fixture;
    const struct analysis *analysis;
};

static struct plain_sample *end_of(struct subject *subject)
{
    return subject->samples + subject->count;
}

static const char *name_of(uint32_t name)
{
    static const char *const others[] = {"swapper", "app", "[app]", "[libc.so.6]",
                                         "[kernel.kallsyms]"};
    return name < RANDOM_NAMES ? random_name(name) : others[name - RANDOM_NAMES];
}

static uint32_t pick(struct subject *subject, uint32_t limit)
{
    return random_below(&subject->random, limit);
}

static const char *keep(struct subject *subject, struct buffer *text)
{
    const char *kept = arena_copy(&subject->texts, buffer_span(text)).data;
    buffer_free(text);
    return kept;
}

/* Samples */

static void make_samples(struct subject *subject, uint64_t seed)
{
    struct random_profile profile = random_profile(seed);
    uint32_t longest_gap = 1U << pick(subject, 10);
    subject->count = profile.count;
    for (uint32_t i = 0; i < profile.count; i++) {
        struct plain_sample *sample = &subject->samples[i];
        sample->weight = profile.stacks[i].weight;
        sample->thread = pick(subject, THREADS);
        sample->cpu = pick(subject, CPUS);
        sample->time = i ? sample[-1].time + (int64_t)(1 + pick(subject, longest_gap)) * TICK : 0;
        sample->other_event = i > 0 && pick(subject, 8) == 0;
        sample->stack.depth = 1 + profile.stacks[i].depth;
        sample->stack.names[0] = sample->thread == IDLE_THREAD ? NAME_IDLE : NAME_PROCESS;
        memcpy(sample->stack.names + 1, profile.stacks[i].names, sizeof profile.stacks[i].names);
    }
}

static void append_sample(struct buffer *out, const struct plain_sample *sample)
{
    static const char *const modules[MODULES] = {"/usr/bin/app", "/lib/libc.so.6",
                                                 "[kernel.kallsyms]"};
    buffer_printf(out, "%s %d/%u [%03u] %.6f: %" PRIu64 " %s:\n", name_of(sample->stack.names[0]),
                  sample->thread == IDLE_THREAD ? 0 : 1, sample->thread, sample->cpu,
                  100 + (double)sample->time / 1e9, sample->weight,
                  sample->other_event ? "faults" : "cycles");
    for (uint32_t level = sample->stack.depth; level-- > 1;) {
        uint32_t name = sample->stack.names[level];
        buffer_printf(out, "\t%x %s+0x1c (%s)\n", 0x401000 + name, name_of(name),
                      modules[name % MODULES]);
    }
    buffer_add(out, "\n");
}

/* Selecting: each of these may add an option to the query, and drops what that should. */

static void select_event_and_idle(struct subject *subject)
{
    subject->query.events = "cycles";
    subject->query.idle = (enum idle)pick(subject, 3);
    for (struct plain_sample *sample = subject->samples; sample < end_of(subject); sample++) {
        if (sample->other_event ||
            (subject->query.idle == IDLE_HIDDEN && sample->thread == IDLE_THREAD))
            sample->weight = 0;
    }
}

/* The range starts on one sample, which it holds, and ends on another, which it does not. */
static void select_time(struct subject *subject)
{
    int64_t from = subject->samples[pick(subject, subject->count)].time;
    int64_t to = subject->samples[pick(subject, subject->count)].time;
    int64_t last = subject->samples[subject->count - 1].time;
    if (from >= to)
        return;
    bool percent = pick(subject, 2);
    double unit = percent ? (double)last / 100 : 1e9;
    subject->query.time =
        (struct time_range){TIME_RANGE,
                            {(double)from / unit, percent, false},
                            {to == last ? HUGE_VAL : (double)to / unit, percent, false}};
    for (struct plain_sample *sample = subject->samples; sample < end_of(subject); sample++) {
        if (sample->time < from || (sample->time >= to && to != last))
            sample->weight = 0;
    }
}

static void select_threads_and_cpus(struct subject *subject)
{
    static const struct {
        const char *thread;
        const char *cpus;
        unsigned thread_bits;
        unsigned cpu_bits;
    } choices[] = {
        {NULL, NULL, 15, 7},  {NULL, NULL, 15, 7},     {NULL, NULL, 15, 7},
        {"^app", "1", 14, 2}, {"/[02]$", "0,2", 5, 5}, {"app 1/3|swap", "1-2", 9, 6},
    };
    uint32_t threads = pick(subject, COUNT_OF(choices));
    uint32_t cpus = pick(subject, COUNT_OF(choices));
    subject->query.thread = choices[threads].thread;
    subject->query.cpus = choices[cpus].cpus;
    for (struct plain_sample *sample = subject->samples; sample < end_of(subject); sample++) {
        if (!(choices[threads].thread_bits >> sample->thread & 1) ||
            !(choices[cpus].cpu_bits >> sample->cpu & 1))
            sample->weight = 0;
    }
}

/* Reshaping. A set of names is a mask of bits. */

/* The level of the first name that is in the set, or the depth. */
static uint32_t find_first(const struct plain_stack *stack, unsigned names)
{
    uint32_t level = 0;
    while (level < stack->depth && !(names >> stack->names[level] & 1))
        level++;
    return level;
}

static struct plain_stack rebuilt(struct plain_stack old, uint32_t from, unsigned hidden,
                                  bool collapse)
{
    struct plain_stack stack = {0};
    for (uint32_t level = from; level < old.depth; level++) {
        bool repeats = stack.depth && stack.names[stack.depth - 1] == old.names[level];
        if (!(hidden >> old.names[level] & 1) && !(collapse && repeats))
            stack.names[stack.depth++] = old.names[level];
    }
    return stack;
}

static struct plain_stack reversed(struct plain_stack old)
{
    struct plain_stack stack = old;
    for (uint32_t level = 0; level < old.depth; level++)
        stack.names[level] = old.names[old.depth - 1 - level];
    return stack;
}

/* Returns whether the stack is kept. */
static bool reshape(struct plain_stack *stack, enum step_kind kind, unsigned names)
{
    uint32_t first = find_first(stack, names);
    bool matches = first < stack->depth;
    for (uint32_t level = 0; kind == STEP_BY_MODULE && level < stack->depth; level++) {
        if (stack->names[level] < RANDOM_NAMES)
            stack->names[level] = NAME_FIRST_MODULE + stack->names[level] % MODULES;
    }
    *stack = rebuilt(*stack, kind == STEP_SHOW_FROM ? first : 0, kind == STEP_HIDE ? names : 0,
                     kind == STEP_COLLAPSE_RECURSION || kind == STEP_BY_MODULE);
    if (kind == STEP_REVERSE)
        *stack = reversed(*stack);
    if (kind == STEP_FOCUS || kind == STEP_SHOW_FROM)
        return matches;
    return kind != STEP_IGNORE || !matches;
}

static const char *pattern_of(struct subject *subject, unsigned names)
{
    struct buffer pattern = {0};
    for (uint32_t name = 0; name < NAMES; name++) {
        if (names >> name & 1) {
            buffer_separate(&pattern, "|");
            pattern_exactly(&pattern, span_of(name_of(name)));
        }
    }
    return keep(subject, &pattern);
}

static unsigned pick_names(struct subject *subject, uint32_t most)
{
    unsigned names = 0;
    for (uint32_t i = 0; i < most; i++)
        names |= 1U << pick(subject, NAMES);
    return names;
}

static void add_step(struct subject *subject)
{
    enum step_kind kind = (enum step_kind)pick(subject, STEP_REVERSE + 1);
    unsigned names = pick_names(subject, kind == STEP_IGNORE ? 1 : 4);
    size_t index = subject->query.step_count++;
    subject->query.steps[index] =
        (struct step){kind, kind <= STEP_SHOW_FROM ? pattern_of(subject, names) : NULL};
    subject->reversed ^= kind == STEP_REVERSE;
    for (struct plain_sample *sample = subject->samples; sample < end_of(subject); sample++) {
        if (!reshape(&sample->stack, kind, names)) {
            subject->dropped[index] += sample->weight;
            sample->weight = 0;
        }
    }
}

static void check_random_queries(void (*check)(struct subject *subject))
{
    uint32_t with_weight = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct subject subject = {.random = {~seed}};
        struct buffer text = {0};
        make_samples(&subject, seed);
        for (uint32_t i = 0; i < subject.count; i++)
            append_sample(&text, &subject.samples[i]);
        select_event_and_idle(&subject);
        select_time(&subject);
        select_threads_and_cpus(&subject);
        for (uint32_t steps = pick(&subject, MOST_STEPS + 1); steps > 0; steps--)
            add_step(&subject);
        fixture_open(&subject.fixture, buffer_span(&text), &subject.query);
        subject.analysis = &subject.fixture.analysis;
        with_weight += costs_any(analysis_total(subject.analysis));
        check(&subject);
        fixture_close(&subject.fixture);
        arena_free(&subject.texts);
        buffer_free(&text);
    }
    assert_in_range(with_weight, SEEDS / 2, SEEDS);
}

/* Checking */

static void check_cost(struct costs costs, struct cost expected)
{
    assert_int_equal(costs.side[SIDE_MAIN].weight, expected.weight);
    assert_int_equal(costs.side[SIDE_MAIN].samples, expected.samples);
}

static void count_if(struct cost *sum, const struct plain_sample *sample, bool counts)
{
    if (counts && sample->weight)
        cost_add(sum, (struct cost){.weight = sample->weight, .samples = 1});
}

static struct plain_stack top_down(const struct subject *subject, const struct plain_sample *sample)
{
    return subject->reversed ? reversed(sample->stack) : sample->stack;
}

/* Whether a stack holds one of the names, or with `self` ends in one. */
static bool holds(struct plain_stack stack, unsigned names, bool self)
{
    if (self)
        return stack.depth && names >> stack.names[stack.depth - 1] & 1;
    return find_first(&stack, names) < stack.depth;
}

static uint32_t id_of(const struct subject *subject, uint32_t name)
{
    return frames_find_text(analysis_frames(subject->analysis), span_of(name_of(name)));
}

/* The names that a graph should show for a sample, beyond its root. False if it is not in it. */
static bool walk_of(const struct subject *subject, const struct plain_sample *sample,
                    struct graph_kind kind, uint32_t centre, struct plain_stack *walk)
{
    struct plain_stack stack = top_down(subject, sample);
    if (kind.centre == ROOT_NAME) {
        *walk = sample->stack;
        return true;
    }
    uint32_t level = kind.self_only ? stack.depth - 1 : find_first(&stack, 1U << centre);
    *walk = rebuilt(kind.upward ? reversed(stack) : stack,
                    kind.upward ? stack.depth - level : level + 1, 0, false);
    return holds(stack, 1U << centre, kind.self_only);
}

static void check_graph(struct subject *subject, struct graph_kind kind, uint32_t centre)
{
    struct graph graph;
    graph_init(&graph, subject->analysis, kind);
    for (uint32_t node = 0; node < graph.nodes.count; node++) {
        struct path path = graph_path(&graph, node);
        struct cost through = {0};
        struct cost ending = {0};
        for (struct plain_sample *sample = subject->samples; sample < end_of(subject); sample++) {
            struct plain_stack walk;
            bool same = walk_of(subject, sample, kind, centre, &walk) && walk.depth >= path.count;
            for (size_t i = 0; same && i < path.count; i++)
                same = id_of(subject, walk.names[i]) == path.items[i];
            count_if(&through, sample, same);
            count_if(&ending, sample, same && walk.depth == path.count);
        }
        check_cost(graph_open(&graph, node)->total, through);
        check_cost(graph_at(&graph, node)->rest, ending);
        ARRAY_FREE(path);
    }
    graph_free(&graph);
}

static void check_stacks(struct subject *subject)
{
    assert_int_equal(subject->analysis->shape.reversed, subject->reversed);
    check_graph(subject, (struct graph_kind){.upward = subject->reversed}, 0);
}

TEST(options_in_any_order_give_the_stacks_that_editing_them_would)
{
    check_random_queries(check_stacks);
}

static void check_accounts(struct subject *subject)
{
    const struct analysis *analysis = subject->analysis;
    struct costs sum = analysis_total(analysis);
    for (enum omission omission = 0; omission < OMISSIONS; omission++)
        costs_add(&sum, analysis->ledger.omitted[omission]);
    for (size_t i = 0; i < MOST_STEPS; i++) {
        assert_int_equal(analysis->ledger.dropped[i].side[SIDE_MAIN].weight, subject->dropped[i]);
        costs_add(&sum, analysis->ledger.dropped[i]);
    }
    check_cost(sum, analysis->ledger.whole.side[SIDE_MAIN]);
}

TEST(what_is_kept_and_what_each_filter_removed_add_up_to_the_whole)
{
    check_random_queries(check_accounts);
}

static void check_functions(struct subject *subject)
{
    static const struct function absent = {0};
    for (uint32_t name = 0; name < NAMES; name++) {
        const struct function *found =
            functions_find(&subject->analysis->functions, id_of(subject, name));
        struct cost self = {0};
        struct cost total = {0};
        for (struct plain_sample *sample = subject->samples; sample < end_of(subject); sample++) {
            count_if(&self, sample, holds(top_down(subject, sample), 1U << name, true));
            count_if(&total, sample, holds(sample->stack, 1U << name, false));
        }
        check_cost((found ? found : &absent)->self, self);
        check_cost((found ? found : &absent)->total, total);
    }
}

TEST(functions_follow_the_filters)
{
    check_random_queries(check_functions);
}

static void check_neighbours(struct subject *subject)
{
    for (uint32_t name = 0; name < NAMES; name++) {
        uint32_t id = id_of(subject, name);
        if (!functions_find(&subject->analysis->functions, id))
            continue;
        check_graph(subject, (struct graph_kind){.centre = id}, name);
        check_graph(subject, (struct graph_kind){.centre = id, .upward = true}, name);
        check_graph(subject, (struct graph_kind){.centre = id, .upward = true, .self_only = true},
                    name);
    }
}

TEST(callers_and_callees_count_recursion_once)
{
    check_random_queries(check_neighbours);
}

/* Time buckets */

struct marks_mask {
    unsigned names;
    bool self;
};

/* `threads` is a mask of bits. */
static void check_bucket(struct subject *subject, struct bucket bucket, struct interval time,
                         unsigned threads, struct marks_mask marks)
{
    struct cost all = {0};
    struct cost marked = {0};
    for (struct plain_sample *sample = subject->samples; sample < end_of(subject); sample++) {
        bool in =
            sample->time >= time.from && sample->time < time.to && (threads >> sample->thread & 1);
        count_if(&all, sample, in);
        count_if(&marked, sample, in && holds(top_down(subject, sample), marks.names, marks.self));
    }
    assert_int_equal(llround(bucket.amount), all.weight);
    assert_int_equal(llround(bucket.marked), marked.weight);
}

static struct bucket bucket_of(const struct subject *subject, struct tally tally)
{
    double scale = subject->analysis->scale.of_sample;
    return (struct bucket){(double)tally_total(&tally) * scale, (double)tally.marked * scale};
}

static void check_column(struct subject *subject, const struct activity *activity,
                         const struct tracks *tracks, size_t column, struct marks_mask marks)
{
    struct interval time = ruler_column(activity->ruler, column);
    check_bucket(subject, activity->all[column], time, ~0U, marks);
    check_bucket(subject, bucket_of(subject, tracks_within(tracks, NULL, time)), time, ~0U, marks);
    for (size_t i = 0; i < tracks->list.count; i++) {
        const struct track *track = &tracks->list.items[i];
        unsigned thread = 1U << subject->analysis->profile->threads.items[track->thread].tid;
        check_bucket(subject, bucket_of(subject, tracks_within(tracks, track, time)), time, thread,
                     marks);
    }
    for (size_t slot = 0; activity->period && slot < activity->rules.slots; slot++) {
        struct interval cell = activity_cell(activity, column, slot);
        if (cell.to - cell.from < activity->period) /* or else it is a mean of several periods */
            check_bucket(subject, activity->map[column * activity->rules.slots + slot], cell, ~0U,
                         marks);
    }
}

static void check_activity(struct subject *subject)
{
    struct marks_mask marks = {.names = pick_names(subject, 2)};
    marks.self = pick(subject, 2);
    struct search search;
    struct error error;
    assert_true(search_run(&search, subject->analysis, pattern_of(subject, marks.names), &error));
    struct activity_rules rules = {.marks = {&search, marks.self}, .slots = 5};
    rules.columns = 1 + pick(subject, 70);
    struct activity activity;
    struct tracks tracks;
    activity_build(&activity, subject->analysis, rules);
    tracks_build(&tracks, subject->analysis);
    tracks_mark(&tracks, rules.marks);
    struct interval ever = {0, INT64_MAX};
    check_bucket(subject, bucket_of(subject, tracks_within(&tracks, NULL, ever)), ever, ~0U, marks);
    for (size_t column = 0; activity.all && column < rules.columns; column++)
        check_column(subject, &activity, &tracks, column, marks);
    activity_free(&activity);
    tracks_free(&tracks);
    search_free(&search);
}

TEST(time_buckets_hold_the_samples_of_their_time)
{
    check_random_queries(check_activity);
}

/* Queries name their steps in messages, and cannot include the option table. */
TEST(steps_are_named_as_their_options)
{
    size_t steps = 0;
    for (size_t i = 0; option_at(i); i++) {
        const struct option_entry *option = option_at(i);
        if (option->field != REQUEST_FIELD(query.steps) || option_is_alias(option))
            continue;
        assert_string_equal(step_name((enum step_kind)option->parameter), option->name);
        steps++;
    }
    assert_true(steps > STEP_REVERSE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_in_any_order_give_the_stacks_that_editing_them_would),
        cmocka_unit_test(what_is_kept_and_what_each_filter_removed_add_up_to_the_whole),
        cmocka_unit_test(functions_follow_the_filters),
        cmocka_unit_test(callers_and_callees_count_recursion_once),
        cmocka_unit_test(time_buckets_hold_the_samples_of_their_time),
        cmocka_unit_test(steps_are_named_as_their_options),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
